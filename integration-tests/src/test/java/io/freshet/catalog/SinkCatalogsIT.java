package io.freshet.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import io.freshet.engine.Options;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.upkeep.Effort;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.iceberg.write.Offload;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.testing.CatalogServers;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same sinks, and the same use of a catalog, on each that is not Iceberg's reference. */
class SinkCatalogsIT {
    private final String database = Services.uniqueName();

    @TempDir
    Path home;

    /** Hive's metastore and Nessie are slow to start, so they run only with {@code -Dcatalogs=all}. */
    static List<String> catalogs() {
        return "all".equals(System.getProperty("catalogs"))
                ? List.of("glue", "jdbc", "hive", "nessie")
                : List.of("glue", "jdbc");
    }

    /** Those whose client is Freshet's own. */
    static Stream<String> ownClients() {
        return catalogs().stream().filter(name -> !name.equals("nessie"));
    }

    /** moto does not check an entry's version, so Glue is not raced. */
    static Stream<String> raced() {
        return ownClients().filter(name -> !name.equals("glue"));
    }

    @ParameterizedTest
    @MethodSource("catalogs")
    void sinksStayExactThroughARestartAnOutsideCompactionAndANewColumn(String catalog) throws SQLException {
        Map<String, String> options = options(catalog);
        run(
                "CREATE TABLE orders (id INT PRIMARY KEY, region VARCHAR, amount DECIMAL(12,2))",
                "INSERT INTO orders VALUES (1, 'eu', 1.50), (2, 'eu', 2.25), (3, NULL, 4.00)",
                sink("copy", "SELECT id, amount FROM orders", options, "partition_by = 'bucket(id, 2)'"),
                sink(
                        "totals",
                        "SELECT region, sum(amount) AS total FROM orders GROUP BY region",
                        options,
                        "sorted_by = 'region'"),
                "UPDATE orders SET amount = 9.99 WHERE id = 3",
                "FLUSH",
                "DELETE FROM orders WHERE id = 1",
                "FLUSH");
        try (Lake lake = open(options)) {
            assertThat(rows(lake, "copy")).containsExactly("2, 2.25", "3, 9.99");
            assertThat(rows(lake, "totals")).containsExactly("eu, 2.25", "null, 9.99");
            Table totals = lake.load(TableIdentifier.of(database, "totals")).orElseThrow();
            assertThat(TableUpkeep.rewrite(
                            totals, IcebergTypes.fromIceberg(totals.schema()), Offload.NONE, Effort.FULL))
                    .isTrue();

            run(
                    "INSERT INTO orders VALUES (4, 'eu', 0.75)",
                    "DROP SINK copy",
                    sink("copy", "SELECT id, amount, region FROM orders", options, "format_version = '2'"),
                    "VACUUM FULL copy",
                    "FLUSH");

            assertThat(rows(lake, "copy")).containsExactly("2, 2.25, eu", "3, 9.99, null", "4, 0.75, eu");
            assertThat(rows(lake, "totals")).containsExactly("eu, 3.00", "null, 9.99");
        }
    }

    @ParameterizedTest
    @MethodSource("ownClients")
    void tablesAreListedRenamedAndDroppedAndAStaleCommitIsRefused(String catalog) throws SQLException {
        TableIdentifier first = TableIdentifier.of(database, "first");
        TableIdentifier second = TableIdentifier.of(database, "second");
        Schema columns = Schema.of(new Field("tags", Type.array(Type.VARCHAR)), new Field("gap", Type.INTERVAL));
        try (Lake lake = open(options(catalog))) {
            lake.check();
            Table table = lake.create(first, columns, null, 2, Map.of());
            TableOperations stale = ((HasTableOperations) lake.load(first).orElseThrow()).operations();
            TableMetadata base = stale.current();
            table.updateProperties().set("winner", "fresh").commit();

            assertThatThrownBy(() -> stale.commit(base, base.replaceProperties(Map.of("winner", "stale"))))
                    .isInstanceOf(CommitFailedException.class);
            assertThatThrownBy(() -> lake.create(first, columns, null, 2, Map.of()))
                    .hasMessageContaining("already exists");
            assertThatThrownBy(() -> lake.dropSchema(database)).hasMessageContaining("not empty");
            lake.rename(first, second);
            assertThat(lake.schemaNames()).contains(database);
            assertThat(lake.tableNames(database)).containsExactly("second");
            assertThat(lake.load(second).orElseThrow().properties()).containsEntry("winner", "fresh");
            lake.drop(second);
            lake.dropSchema(database);
            assertThat(lake.hasSchema(database)).isFalse();
        }
    }

    @ParameterizedTest
    @MethodSource("raced")
    void racingSwapsLoseNoCount(String catalog) throws SQLException {
        try (Lake lake = open(options(catalog))) {
            ControlTable.open(lake, database);
            Runnable racer = () -> {
                ControlTable counter = ControlTable.open(lake, database);
                for (int wins = 0; wins < 3; ) {
                    ControlTable.Version seen = counter.read();
                    long count = seen.value() == null ? 0 : Long.parseLong(seen.value());
                    wins += counter.compareAndSet(seen, Long.toString(count + 1))
                                    .isPresent()
                            ? 1
                            : 0;
                }
            };
            Stream.generate(() -> CompletableFuture.runAsync(racer, task -> new Thread(task).start()))
                    .limit(3)
                    .toList()
                    .forEach(CompletableFuture::join);

            assertThat(ControlTable.open(lake, database).read().value()).isEqualTo("9");
        }
    }

    private static Map<String, String> options(String catalog) throws SQLException {
        return switch (catalog) {
            case "nessie" -> CatalogServers.nessie();
            case "hive" -> CatalogServers.hive();
            case "glue" -> CatalogServers.glue();
            default ->
                ImmutableMap.<String, String>builder()
                        .put("catalog.type", "jdbc")
                        .put(
                                "catalog.uri",
                                PostgresService.shared()
                                        .url(PostgresService.shared().createDatabase()))
                        .put("catalog.jdbc.user", PostgresService.USER)
                        .put("catalog.jdbc.password", PostgresService.PASSWORD)
                        .put("warehouse.path", Services.s3().createBucket() + "/jdbc")
                        .putAll(Services.s3().options())
                        .buildOrThrow();
        };
    }

    private String sink(String name, String query, Map<String, String> catalog, String layout) {
        return "CREATE SINK %s AS %s WITH (connector = 'iceberg', type = 'upsert', database.name = '%s', table.name = '%1$s', %s, %s')"
                .formatted(
                        name,
                        query,
                        database,
                        layout,
                        Joiner.on("', ").withKeyValueSeparator(" = '").join(catalog));
    }

    /** Runs statements in a new process's stead. */
    private void run(String... statements) {
        try (Freshet freshet = Freshet.open(Settings.of(home, Map.of("parallelism", "1")))) {
            Session session = freshet.newSession();
            Stream.of(statements).forEach(session::execute);
        }
    }

    private static Lake open(Map<String, String> options) {
        return Lake.open(CatalogSpec.fromOptions(new Options("the catalog", options)));
    }

    private List<String> rows(Lake lake, String name) {
        Table table = lake.load(TableIdentifier.of(database, name)).orElseThrow();
        return Streams.stream(IcebergGenerics.read(table).build())
                .map(row -> table.schema().columns().stream()
                        .map(column -> String.valueOf(row.getField(column.name())))
                        .collect(Collectors.joining(", ")))
                .sorted()
                .toList();
    }
}
