// Writes the SQL that Cube generates for each member of the given model files to `sql.json`.
const fs = require("node:fs");
const path = require("node:path");
const { prepareCompiler, PostgresQuery } = require("@cubejs-backend/schema-compiler");

async function main() {
  const files = process.argv.slice(2).map((file, index) => ({
    fileName: `${index}_${path.basename(file)}`,
    content: fs.readFileSync(file, "utf8"),
  }));
  const repository = { localPath: () => ".", dataSchemaFiles: async () => files };
  // The native binary is only needed for Jinja.
  const compilers = prepareCompiler(repository, { adapter: "postgres", nativeInstance: { newJinjaEngine: () => ({}) } });
  await compilers.compiler.compile();
  const found = {};
  for (const { config } of compilers.metaTransformer.cubes) {
    for (const group of ["measures", "dimensions", "segments"]) {
      for (const { name } of config[group]) {
        // As when it builds a rollup, so that it reads the tables and no rollup.
        const query = { [group]: [name], timezone: "UTC", preAggregationQuery: true };
        found[name] = new PostgresQuery(compilers, query).buildSqlAndParams()[0];
      }
    }
  }
  fs.writeFileSync("sql.json", JSON.stringify(found));
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
