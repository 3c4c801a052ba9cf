package io.freshet.shell;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.Json;
import io.freshet.testing.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PyIceberg, which refuses equality deletes, reads what Freshet has updated and deleted. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag(Services.LONG)
class OpenTablesIT {
    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"embedded", "storage", "rest"})
    void pyIcebergGetsTheViewsRowsInBothFormatVersions(String catalog) throws IOException {
        Map<String, String> settings = new HashMap<>(Map.of("maintain", "true"));
        if (catalog.equals("rest")) {
            settings.putAll(Services.restCatalog().options());
        } else if (catalog.equals("storage")) {
            settings.putAll(Services.s3().options());
            settings.put("warehouse.path", Services.s3().createBucket() + "/warehouse");
        }
        Map<String, String> storage =
                catalog.equals("embedded") ? Map.of() : Services.s3().icebergProperties();
        String schema = Services.uniqueName();
        settings.put("deployment", schema);
        Shell.configure(home, settings);
        try (Shell shell = new Shell(home)) {
            shell.run("CREATE SCHEMA " + schema);
            shell.run("CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, city VARCHAR, amount DECIMAL(12,2))");
            shell.run(
                    "INSERT INTO " + schema
                            + ".t VALUES (1, 'Oslo', 1.50), (2, 'Oslo', 2), (3, NULL, 3), (4, 'Łódź', 4), (5, 'Rome', 5), (6, 'Lima', 6), (7, 'Bonn', 7), (8, 'Pune', 8)");
            for (int version = 2; version <= 3; version++) {
                shell.run(
                        "CREATE MATERIALIZED VIEW %1$s.v%2$d WITH (format_version = '%2$d') AS SELECT city, sum(amount) AS total FROM %1$s.t GROUP BY city"
                                .formatted(schema, version));
            }
            shell.run("FLUSH");
            shell.run("UPDATE " + schema + ".t SET amount = 10 WHERE id IN (1, 3)");
        }
        try (Shell shell = new Shell(home)) {
            shell.run("DELETE FROM " + schema + ".t WHERE id > 6");
            shell.run("FLUSH");
            for (int version = 2; version <= 3; version++) {
                String metadata = shell.metadataLocation("v" + version);
                assertThat(Services.python().scan(metadata, storage))
                        .containsExactlyInAnyOrderElementsOf(shell.run("SELECT * FROM " + schema + ".v" + version))
                        .containsExactlyInAnyOrder(
                                List.of("Oslo", "12.00"),
                                Arrays.asList(null, "10.00"),
                                List.of("Łódź", "4.00"),
                                List.of("Rome", "5.00"),
                                List.of("Lima", "6.00"));
                assertThat(deleteFormats(metadata, storage)).isEqualTo(version == 2 ? "2 PARQUET" : "3 PUFFIN");
            }
        }
    }

    private static String deleteFormats(String metadata, Map<String, String> storage) {
        return Services.python().run("""
                import json, sys
                from pyiceberg.table import StaticTable
                table = StaticTable.from_metadata(sys.argv[1], json.loads(sys.argv[2]))
                print(table.format_version, *{file.file_format.name for task in table.scan().plan_files() for file in task.delete_files})
                """, metadata, Json.write(storage)).strip();
    }
}
