// What ../data.py and ../review.py write into the page.

type Status = "pass" | "warn" | "fail";
type Change = "added" | "removed" | "breaking" | "warning" | "accepted" | "changed" | "affected" | "broken";
/** `blocking` fails the check. `breaking` does not, because there is no policy or `fail_on` is `none`. */
type Standing = "blocking" | "breaking" | "warning" | "accepted" | "non-breaking";
/** A node's index and a column's, which is -1 for all of the node. */
type Address = [number, number];

interface ColumnData {
  name: string;
  expression?: string;
  oldExpression?: string;
  type?: string;
  role?: string;
  /** Why a BI field is broken or not analysed. */
  problem?: string;
  /** Where that is another file than its node's. */
  path?: string;
  line?: number;
  status?: Status;
  change?: Change;
}

interface NodeData {
  id: string;
  kind: "source" | "seed" | "snapshot" | "model" | "cube" | "metric" | "exposure";
  name: string;
  about: Record<string, string | undefined>;
  columns: ColumnData[];
  path?: string;
  line?: number;
  target?: boolean;
  analysis?: "partial" | "opaque";
  problems?: string[];
  /** Such as `Looker view` or `Superset chart`. */
  biKind?: string;
  status?: Status;
  change?: Change;
}

interface CheckData {
  at: Address;
  name: string;
  status: Status;
  message: string;
  root: boolean;
}

interface FileData {
  /** `PATH:LINE` */
  place: string;
  url?: string;
}

interface ChangeData {
  message: string;
  file: FileData | null;
  before?: string;
  after?: string;
}

interface ExampleTableData {
  title: string;
  columns: string[];
  /** Each cell's text, and whether it differs between the sides. */
  rows: [string, boolean][][];
  /** In the table of results, who gives each row: `old`, `new` or `both`. */
  sides: string[];
  leftOut: string;
}

interface ExampleData {
  /** The summary, then remarks. Every second piece is a name or a value. */
  sentences: string[][];
  tables: ExampleTableData[];
}

interface FindingData {
  standing: Standing;
  rule: string;
  /** What the rule says, in words that follow a name. */
  meaning: string;
  spots: Address[];
  impact: Address[];
  /** Several, under a heading, if one edit to a macro or var caused them. */
  changes: ChangeData[];
  heading?: string;
  because?: string;
  /** The grade and its meaning. */
  grade?: [string, string];
  /** Why it was accepted. */
  reason?: string;
  /** A sentence on who else is reached, or on why nobody is listed. */
  beyond?: string;
  /** Whether it may reach anything, whatever its impact lists. */
  isUnbounded?: boolean;
  notes?: string[];
  /** Sentences on the charts and fields that it breaks or changes. */
  hits?: string[];
  breaks?: Address[];
  owners?: string[];
  example?: ExampleData;
}

interface ReviewData {
  /** Null where no policy was applied. */
  outcome: "failed" | "overridden" | "passed" | null;
  counts: string;
  cautions: string[];
  approvals: string[];
  findings: FindingData[];
  /** Each owner's logins and teams. */
  handles: [string, string[]][];
  proven: Address[];
  rebuilds: { at: Address; label: string; text: string }[];
  rebuilding: { caution: string; command: string; more: string };
  gaps: { at?: Address; message: string; file: FileData | null }[];
  /** What people call the old and the new side. */
  sides?: [string, string];
  slips?: string;
  acceptCommand?: string;
  overrideLabel?: string;
}

interface PageData {
  nodes: NodeData[];
  edgeKinds: [string, Change | null][];
  /** Five numbers an edge: the source's address, the target's, and an index into `edgeKinds`. */
  edges: number[];
  checks: CheckData[];
  /** Further names that references may use, each with its node's index. */
  shortNames: [string, number][];
  /** The same for the parts of the tables' names in the warehouse. */
  tableNames: [string[], number][];
  review?: ReviewData;
}

// What the script makes of it.

interface Table {
  data: NodeData;
  lane: number;
  whole: Spot;
  columns: Spot[];
  into: Link[];
  out: Link[];
}

/** Something that can be selected: a column, or with no column all of a table. */
interface Spot {
  table: Table;
  column: ColumnData | null;
  into: Link[];
  out: Link[];
}

interface Link {
  source: Spot;
  target: Spot;
  type: string;
  change: Change | null;
}

type Way = "upstream" | "downstream";

interface Finding {
  data: FindingData;
  /** Where it is. None for an edit that is in no node. */
  spots: Spot[];
  impact: Set<Spot>;
  /** The tables of its impact. */
  tables: Set<Table>;
}

interface Domain {
  name: string;
  spots: Spot[];
}

/** What is traced. An opened finding also selects its first spot. */
interface Subject {
  selected: Spot | null;
  finding: Finding | null;
  domain: Domain | null;
}

interface State extends Subject {
  /** What a link named, when there is no such thing. */
  missing: string | null;
  direction: Way | "both";
  depth: number;
  columns: boolean;
  filters: boolean;
  /** Whether a small project, too, is drawn only around the selection. */
  only: boolean;
  /** The tables whose every column the reader asked for. */
  expanded: Set<Table>;
}

interface Trace {
  /** The nearest first. */
  tables: Set<Table>;
  /** The tables that are reached as a whole, and not column by column. */
  wholes: Set<Table>;
  /** Those of them that are selected or lie downstream. Upstream, only some of a table's columns may matter. */
  inEveryColumn: Set<Table>;
  spots: Set<Spot>;
  links: Set<Link>;
  /** Where it ends upstream. */
  origins: Set<Spot>;
  /** Whether the depth left something out. */
  cut: boolean;
}

type FullTrace = Record<Way, Trace>;

interface PanelView {
  parts: Node[];
  /** How far it is scrolled. */
  top: number;
  focused: HTMLElement | null;
}

interface SearchEntry {
  spot: Spot;
  /** Its own name, all its names in full, and what else the panel says about it. */
  own: string;
  names: string;
  facts: string;
}

/** A box in the layout: a card, or the gap through which a card's wires pass a column. */
interface Box {
  height: number;
  rank: number;
  y: number;
  before: Box[];
  after: Box[];
}

interface Card extends Box {
  table: Table;
  /** The lines of the name, and the height of the head that holds them. */
  title: string[];
  head: number;
  rows: Spot[];
  /** The cubes that are built on the table. */
  entities: Table[];
  /** The button that shows more or fewer columns. It is lit if it hides traced ones. */
  footer: { words: string; lit: boolean } | null;
  x: number;
  width: number;
}

/** One line on the canvas, for all links between two rows. A row of -1 is the card's head. */
interface Wire {
  from: Card;
  fromRow: number;
  to: Card;
  toRow: number;
  links: Link[];
  lit: boolean;
  /** Whether a diff took it from the selection. */
  lost?: boolean;
  gaps: Box[];
}

interface Scene {
  cards: Card[];
  wires: Wire[];
  trace: Trace | null;
  /** The number of traced tables that are not drawn. */
  leftOut: number;
}

interface Layout {
  width: number;
  height: number;
  ranks: { x: number; width: number }[];
  laneWidths: number[];
}
