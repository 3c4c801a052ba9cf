package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.Options;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import io.freshet.testing.Services;
import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Catalogs {@code lake} (Freshet) and {@code iceberg} (Trino's own connector) are one REST catalog on S3. */
@ResourceLock(TrinoService.LOCK)
@Order(2)
class TrinoCatalogsIT {
    private static final String QUERY = "SELECT name, count(*) AS n, sum(id) AS total FROM iceberg.%s.t GROUP BY name";

    private static Sql admin;

    @BeforeAll
    static void createCatalogs() {
        admin = Sql.as("admin", "freshet", "public");
        admin.run(
                onRest("iceberg", "iceberg", Map.of()),
                onRest(
                        "lake",
                        "freshet",
                        Map.of(
                                "freshet.catalog-aliases",
                                "iceberg",
                                "freshet.allow-storage-access",
                                "true",
                                "freshet.memory",
                                "32MB")));
    }

    @AfterAll
    static void dropCatalogs() throws SQLException {
        admin.run("DROP CATALOG lake", "DROP CATALOG iceberg");
        admin.close();
    }

    @Test
    void aViewFollowsAnotherCatalogsTableThroughEvolutionAndReplacement() throws SQLException {
        try (Sql sql = Sql.inNewSchema("lake");
                Sql stock = Sql.as("admin", "iceberg", sql.schema())) {
            String query = QUERY.formatted(sql.schema());
            stock.run(
                    "CREATE TABLE t AS SELECT CAST(n_nationkey AS integer) AS id, 'r' || CAST(n_regionkey AS varchar) AS name, n_comment FROM tpch.tiny.nation");
            sql.run("CREATE MATERIALIZED VIEW v AS " + query);
            for (List<String> change : List.of(
                    List.of(
                            "UPDATE t SET name = 'moved' WHERE id % 3 = 0",
                            "ALTER TABLE t EXECUTE optimize", "DELETE FROM t WHERE id = 4"),
                    List.of(
                            "ALTER TABLE t DROP COLUMN n_comment",
                            "ALTER TABLE t ADD COLUMN extra double",
                            "ALTER TABLE t SET PROPERTIES partitioning = ARRAY['name']",
                            "INSERT INTO t VALUES (100, 'new', 1), (101, 'r1', 2)",
                            "DELETE FROM t WHERE name = 'r1'"),
                    List.of("CREATE OR REPLACE TABLE t AS SELECT name, id FROM t WHERE id <> 7"),
                    List.of(
                            "CREATE TABLE next AS SELECT id + 1 AS id, name FROM t",
                            "ALTER TABLE t RENAME TO old",
                            "ALTER TABLE next RENAME TO t",
                            "DROP TABLE old"))) {
                change.forEach(stock::run);
                sql.run("REFRESH MATERIALIZED VIEW v");
                sql.assertHolds("v", query);
            }
            sql.run("ALTER MATERIALIZED VIEW v RENAME TO w", "CALL system.flush()");
            stock.assertHolds("w", query);
            sql.assertHolds(
                    "\"w$storage\" FOR VERSION AS OF "
                            + sql.value("SELECT max_by(snapshot_id, committed_at) FROM \"w$snapshots\""),
                    query);
            sql.run("DROP MATERIALIZED VIEW w");
            assertThat(stock.rows("SHOW TABLES")).containsExactly("t");
        }
    }

    @Test
    void aViewFollowsEqualityDeletesAndCopyOnWrite() throws IOException, SQLException {
        try (Sql sql = Sql.inNewSchema("lake");
                Lake lake = Lake.open(CatalogSpec.fromOptions(
                        new Options("catalog", Services.restCatalog().options())))) {
            String query = QUERY.formatted(sql.schema());
            Table table = lake.catalog()
                    .createTable(
                            TableIdentifier.of(sql.schema(), "t"),
                            new org.apache.iceberg.Schema(
                                    Types.NestedField.optional(1, "id", Types.IntegerType.get()),
                                    Types.NestedField.optional(2, "name", Types.StringType.get())));
            DataFile first = write(table, 1, 2, 3, 4);
            table.newAppend().appendFile(first).commit();
            sql.run("CREATE MATERIALIZED VIEW v AS " + query);

            table.newRowDelta()
                    .addDeletes(deleteById(table, 2))
                    .addRows(write(table, 5))
                    .commit();
            sql.run("REFRESH MATERIALIZED VIEW v");
            assertThat(sql.rows("SELECT * FROM v ORDER BY name")).containsExactly("n0 1 4", "n1 3 9");

            table.newOverwrite().deleteFile(first).addFile(write(table, 1, 6)).commit();
            sql.run("REFRESH MATERIALIZED VIEW v");
            assertThat(sql.rows("SELECT * FROM v ORDER BY name")).containsExactly("n0 1 6", "n1 2 6");
            sql.assertHolds("v", query);
            sql.run("DROP MATERIALIZED VIEW v");
        }
    }

    @Test
    void withoutTheLeaseACatalogDefinesAndReadsOnly() throws SQLException {
        admin.run(onRest("reader", "freshet", Map.of("freshet.maintain", "false", "freshet.deployment", "other")));
        Map<String, String> settings = new HashMap<>(Services.restCatalog().options());
        settings.putAll(Map.of("deployment", "other", "maintain", "true"));
        try (Sql sql = Sql.inNewSchema("reader");
                Sql bystander = Sql.as("admin", "lake", sql.schema())) {
            String view = "CREATE MATERIALIZED VIEW v AS SELECT sum(id) AS total FROM t";
            sql.run("CREATE TABLE t AS SELECT 1 AS id");
            sql.refusal(view).hasMessageContaining("maintain");
            try (Freshet shell =
                    Freshet.open(Settings.of(TrinoService.shared().home().resolve("shell"), settings))) {
                sql.await("SELECT count(holder) FROM system.maintainer", "1");
                sql.run(view, "INSERT INTO t VALUES 2", "REFRESH MATERIALIZED VIEW v");
                assertThat(sql.value("SELECT * FROM v")).isEqualTo("3");
                assertThat(shell.newSession()
                                .execute("SELECT * FROM " + sql.schema() + ".v")
                                .text(ZoneOffset.UTC))
                        .containsExactly(List.of("3"));
            }
            sql.run("INSERT INTO t VALUES 4");
            assertThat(sql.value("SELECT * FROM v")).isEqualTo("3");
            bystander.refusal("DELETE FROM v").hasMessageContaining("deployment \"other\"");
        } finally {
            admin.run("DROP CATALOG reader");
        }
    }

    @Test
    void aMistakeInTheCatalogFileIsNamed() {
        String home = "\"freshet.home\" = '" + TrinoService.shared().home().resolve("unused") + "'";
        admin.refusal("CREATE CATALOG bad USING freshet").hasMessageContaining("freshet.home");
        admin.refusal("CREATE CATALOG bad USING freshet WITH (" + home + ", \"freshet.memory\" = 'lots')")
                .hasMessageContaining("freshet.memory");
        admin.refusal("CREATE CATALOG bad USING freshet WITH (" + home + ", \"freshet.memroy\" = '1GB')")
                .hasMessageContaining("freshet.memroy");
    }

    private static String onRest(String catalog, String connector, Map<String, String> more) {
        Map<String, String> s3 = Services.s3().options();
        Map<String, String> properties = new HashMap<>(Map.of(
                "iceberg.catalog.type", "rest",
                "iceberg.rest-catalog.uri", Services.restCatalog().uri(),
                "fs.s3.enabled", "true",
                "s3.endpoint", Services.s3().endpoint(),
                "s3.region", s3.get("s3.region"),
                "s3.aws-access-key", s3.get("s3.access.key"),
                "s3.aws-secret-key", s3.get("s3.secret.key"),
                "s3.path-style-access", "true"));
        properties.putAll(more);
        return properties.entrySet().stream()
                .map(property -> "\"%s\" = '%s'".formatted(property.getKey(), property.getValue()))
                .collect(
                        Collectors.joining(", ", "CREATE CATALOG " + catalog + " USING " + connector + " WITH (", ")"));
    }

    private static DataFile write(Table table, int... ids) throws IOException {
        DataWriter<Record> writer = new GenericAppenderFactory(table.schema())
                .newDataWriter(
                        OutputFileFactory.builderFor(table, 1, 1).build().newOutputFile(), FileFormat.PARQUET, null);
        try (writer) {
            IntStream.of(ids)
                    .forEach(id ->
                            writer.write(GenericRecord.create(table.schema()).copy("id", id, "name", "n" + id % 2)));
        }
        return writer.toDataFile();
    }

    private static DeleteFile deleteById(Table table, int id) throws IOException {
        org.apache.iceberg.Schema key = table.schema().select("id");
        EqualityDeleteWriter<Record> writer = new GenericAppenderFactory(
                        table.schema(), table.spec(), new int[] {1}, key, null)
                .newEqDeleteWriter(
                        OutputFileFactory.builderFor(table, 1, 1).build().newOutputFile(), FileFormat.PARQUET, null);
        try (writer) {
            writer.write(GenericRecord.create(key).copy("id", id));
        }
        return writer.toDeleteFile();
    }
}
