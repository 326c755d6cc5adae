BEGIN TRANSACTION;
CREATE TABLE events (
        namespace text, job text, run text, content text, time text not null, body text not null,
        unique (namespace, job, run, content)
    );
INSERT INTO "events" VALUES('spark','export','01a2cc84-aa2e-79d1-b13e-37e7ad3d3236','31c47eba6eeca6a087538f8e','2026-03-01T08:00:00.000000+00:00','{"eventTime":"2026-03-01T08:00:00+00:00","eventType":"COMPLETE","inputs":[{"facets":{},"inputFacets":{},"name":"report","namespace":"snowflake://acme"}],"job":{"facets":{},"name":"export","namespace":"spark"},"outputs":[{"facets":{},"name":"crm.letters","namespace":"snowflake://acme","outputFacets":{}}],"producer":"https://example.com/tests","run":{"facets":{},"runId":"01a2cc84-aa2e-79d1-b13e-37e7ad3d3236"},"schemaURL":"https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"}');
INSERT INTO "events" VALUES('spark','export','01a2cc84-aa2e-78fb-b21e-6f95fcca6b33','f1da556125c48a9bbc79a54a','2026-03-02T08:00:00.000000+00:00','{"eventTime":"2026-03-02T08:00:00+00:00","eventType":"FAIL","inputs":[{"facets":{},"inputFacets":{},"name":"report","namespace":"snowflake://acme"}],"job":{"facets":{},"name":"export","namespace":"spark"},"outputs":[],"producer":"https://example.com/tests","run":{"facets":{},"runId":"01a2cc84-aa2e-78fb-b21e-6f95fcca6b33"},"schemaURL":"https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"}');
INSERT INTO "events" VALUES('spark','copy','01a2cc84-aa2e-7097-b160-069425d95aa3','26a53d5c6b573ca3585a3083','2026-03-01T08:00:00.000000+00:00','{"eventTime":"2026-03-01T08:00:00+00:00","eventType":"COMPLETE","inputs":[{"facets":{},"inputFacets":{},"name":"PROD.ANALYTICS.FCT_ORDERS","namespace":"snowflake://acme"}],"job":{"facets":{},"name":"copy","namespace":"spark"},"outputs":[{"facets":{},"name":"crm.public.fct_orders","namespace":"postgres://crm:5432","outputFacets":{}}],"producer":"https://example.com/tests","run":{"facets":{},"runId":"01a2cc84-aa2e-7097-b160-069425d95aa3"},"schemaURL":"https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"}');
CREATE TABLE projects (name text primary key, artifact text not null);
INSERT INTO "projects" VALUES('shop','{
  "format_version": 1,
  "generator": {"lineage-gate":"0.1.0","sqlglot":"30.30.0"},
  "nodes": [
    {"id":"exposure.board","name":"board","kind":"exposure","target":false,"analysis":"complete","about":{"owner":"Finance","type":"dashboard"},"columns":[]},
    {"id":"model.fct_orders","name":"fct_orders","kind":"model","target":true,"analysis":"opaque","open_tables":["model.fct_orders"],"about":{"relation":"prod.analytics.fct_orders"},"columns":[
      {"name":"id","expression":null},
      {"name":"*","expression":null}
    ]},
    {"id":"model.report","name":"report","kind":"model","target":true,"analysis":"opaque","open_tables":["model.report"],"about":{"relation":"prod.analytics.report"},"columns":[
      {"name":"*","expression":null}
    ]},
    {"id":"model.stg_orders","name":"stg_orders","kind":"model","target":false,"analysis":"opaque","open_tables":["model.stg_orders"],"about":{"relation":"prod.analytics.stg_orders"},"columns":[
      {"name":"*","expression":null}
    ]},
    {"id":"seed.codes","name":"codes","kind":"seed","target":false,"analysis":"complete","open_tables":["seed.codes"],"about":{"relation":"prod.analytics.codes"},"columns":[
      {"name":"*","expression":null}
    ]},
    {"id":"source.raw.orders","name":"raw.orders","kind":"source","target":false,"analysis":"complete","open_tables":["source.raw.orders"],"about":{"relation":"prod.raw.orders"},"columns":[
      {"name":"id","expression":null},
      {"name":"amount","expression":null},
      {"name":"quantity","expression":null}
    ]}
  ],
  "edges": [
    {"source":"model.fct_orders","source_column":null,"target":"exposure.board","target_column":null,"type":"rows"},
    {"source":"model.fct_orders","source_column":"*","target":"exposure.board","target_column":null,"type":"direct"},
    {"source":"model.fct_orders","source_column":"id","target":"exposure.board","target_column":null,"type":"direct"},
    {"source":"model.stg_orders","source_column":null,"target":"model.fct_orders","target_column":null,"type":"rows"},
    {"source":"model.stg_orders","source_column":"*","target":"model.fct_orders","target_column":null,"type":"derived"},
    {"source":"model.fct_orders","source_column":null,"target":"model.report","target_column":null,"type":"rows"},
    {"source":"model.fct_orders","source_column":"*","target":"model.report","target_column":null,"type":"derived"},
    {"source":"model.fct_orders","source_column":"id","target":"model.report","target_column":null,"type":"derived"},
    {"source":"source.raw.orders","source_column":null,"target":"model.stg_orders","target_column":null,"type":"rows"},
    {"source":"source.raw.orders","source_column":"amount","target":"model.stg_orders","target_column":null,"type":"derived"},
    {"source":"source.raw.orders","source_column":"id","target":"model.stg_orders","target_column":null,"type":"derived"},
    {"source":"source.raw.orders","source_column":"quantity","target":"model.stg_orders","target_column":null,"type":"derived"}
  ],
  "diagnostics": [
    {"code":"not-compiled","node":"model.fct_orders","message":"The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first.","path":"models/fct_orders.sql","line":1},
    {"code":"not-compiled","node":"model.report","message":"The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first.","path":"models/report.sql","line":1},
    {"code":"not-compiled","node":"model.stg_orders","message":"The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first.","path":"models/stg_orders.sql","line":1}
  ],
  "definitions": {
    "exposure.board": {"dialect":"duckdb","reads":[{"node":"model.fct_orders"}],"about":{"owner":"Finance","type":"dashboard"}},
    "model.fct_orders": {"dialect":"duckdb","aliases":["analytics.fct_orders","prod.analytics.fct_orders"],"reads":[{"node":"model.stg_orders"}],"columns":[{"name":"id"}],"about":{"relation":"prod.analytics.fct_orders"},"opaque":true,"source_digest":"3e382502ab535422d203a4ba","ingredients":{"macro cents":"e85aa8484414833467f44908"}},
    "model.report": {"dialect":"duckdb","aliases":["analytics.report","prod.analytics.report"],"reads":[{"node":"model.fct_orders"}],"about":{"relation":"prod.analytics.report"},"opaque":true,"source_digest":"93d38cca415ca70901fe3c8d"},
    "model.stg_orders": {"dialect":"duckdb","aliases":["analytics.stg_orders","prod.analytics.stg_orders"],"reads":[{"node":"source.raw.orders"}],"about":{"relation":"prod.analytics.stg_orders"},"opaque":true,"source_digest":"4a877928b58fa85e3b96e0ad"},
    "seed.codes": {"dialect":"duckdb","aliases":["analytics.codes","prod.analytics.codes"],"about":{"relation":"prod.analytics.codes"},"data":{"*":"aeedab1ee7a1043753c9ab768594bc8420d7b85491d0be9421edc3813c237f4c"}},
    "source.raw.orders": {"dialect":"duckdb","aliases":["raw.orders","prod.raw.orders"],"columns":[{"name":"id"},{"name":"amount"},{"name":"quantity"}],"about":{"relation":"prod.raw.orders"}}
  },
  "locations": {
    "exposure.board": {"path":"models/schema.yml","line":1},
    "model.fct_orders": {"path":"models/fct_orders.sql","line":1,"definition":{"columns":[0],"ingredients":{"macro cents":{"path":"macros/cents.sql","line":1}},"problems":[{"code":"not-compiled","node":"model.fct_orders","message":"The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first.","path":"models/fct_orders.sql","line":1}]}},
    "model.report": {"path":"models/report.sql","line":1,"definition":{"problems":[{"code":"not-compiled","node":"model.report","message":"The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first.","path":"models/report.sql","line":1}]}},
    "model.stg_orders": {"path":"models/stg_orders.sql","line":1,"definition":{"problems":[{"code":"not-compiled","node":"model.stg_orders","message":"The manifest has no compiled SQL for it, so only its parents are known. Run `dbt compile` first.","path":"models/stg_orders.sql","line":1}]}},
    "seed.codes": {"path":"seeds/codes.csv","line":1},
    "source.raw.orders": {"path":"models/schema.yml","line":1,"definition":{"columns":[0,0,0]}}
  }
}
');
INSERT INTO "projects" VALUES('web','{
  "format_version": 1,
  "generator": {"lineage-gate":"0.1.0","sqlglot":"30.30.0"},
  "nodes": [
    {"id":"model.visits","name":"visits","kind":"model","target":true,"analysis":"complete","about":{"relation":"db.web.visits"},"columns":[
      {"name":"id","expression":"id"}
    ]},
    {"id":"source.raw.events","name":"raw.events","kind":"source","target":false,"analysis":"complete","open_tables":["source.raw.events"],"about":{"relation":"db.raw.events"},"columns":[
      {"name":"*","expression":null},
      {"name":"id","expression":null,"inferred":true}
    ]}
  ],
  "edges": [
    {"source":"source.raw.events","source_column":null,"target":"model.visits","target_column":null,"type":"rows"},
    {"source":"source.raw.events","source_column":"id","target":"model.visits","target_column":"id","type":"direct"}
  ],
  "diagnostics": [],
  "definitions": {
    "model.visits": {"dialect":"duckdb","sql":"select id from db.raw.events","relations":{"db.raw.events":"source.raw.events"},"aliases":["web.visits","db.web.visits"],"about":{"relation":"db.web.visits"},"source_digest":"3d88f19c3eefc4e681da519a"},
    "source.raw.events": {"dialect":"duckdb","aliases":["raw.events","db.raw.events"],"about":{"relation":"db.raw.events"}}
  },
  "locations": {
    "model.visits": {"path":"models/visits.sql","line":1,"columns":{"id":1},"definition":{"sql":[[0,1]]}},
    "source.raw.events": {"path":"","line":1}
  }
}
');
COMMIT;
PRAGMA user_version = 1;
