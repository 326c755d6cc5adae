// What ../data.py writes into the page.

type Status = "pass" | "warn" | "fail";
type Change = "added" | "removed" | "breaking" | "changed" | "affected";
/** A node's index and a column's, which is -1 for all of the node. */
type Address = [number, number];

interface ColumnData {
  name: string;
  expression?: string;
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

interface FindingData {
  at: Address | null;
  rule: string;
  severity: "breaking" | "non-breaking";
  message: string;
  grade?: string;
  path?: string;
  line?: number;
  before?: string;
  after?: string;
  notes?: string[];
  /** Sentences on the charts and fields that it breaks or changes. */
  hits?: string[];
}

interface PageData {
  nodes: NodeData[];
  edgeKinds: [string, Change | null][];
  /** Five numbers an edge: the source's address, the target's, and an index into `edgeKinds`. */
  edges: number[];
  checks: CheckData[];
  findings: FindingData[] | null;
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

interface State {
  selected: Spot | null;
  /** What a link named, when there is no such thing. */
  missing: string | null;
  direction: Way | "both";
  depth: number;
  columns: boolean;
  filters: boolean;
  /** Whether a small project, too, is drawn only around the selection. */
  only: boolean;
}

interface Trace {
  /** The nearest first. */
  tables: Set<Table>;
  /** The tables that are reached in every column. */
  wholes: Set<Table>;
  spots: Set<Spot>;
  links: Set<Link>;
  /** Whether the depth left something out. */
  cut: boolean;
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
  /** The words of the button that shows more or fewer columns. */
  footer: string;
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
