package io.freshet.cli.serve;

import static io.freshet.cli.serve.Server.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class OddNamesTest {
    @Test
    void aNameIsNeitherAPathNorAMetric(@TempDir Path folder) throws Exception {
        Path home = Files.createDirectories(folder.resolve("a/b/c/home"));
        try (Server server = new Server(home);
                Connection sql = server.connect()) {
            run(sql, """
                CREATE SCHEMA "..";
                CREATE TABLE ".."."../x" ("../p" VARCHAR) WITH (partitioning = '"../p"');
                INSERT INTO ".."."../x" VALUES ('../../../../y');
                CREATE MATERIALIZED VIEW "../../v""} 1
                forged{a=""\\" AS TABLE ".."."../x";
                FLUSH""");

            assertThat(server.get("/metrics").body())
                    .contains("name=\"../../v\\\"} 1\\nforged{a=\\\"\\\\\"")
                    .doesNotContain("\nforged");
        }
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(file -> file.toString().matches("(?s).*\\.(parquet|avro|json)"))
                            .toList())
                    .isNotEmpty()
                    .allMatch(file -> file.startsWith(home.resolve("warehouse")));
        }
    }
}
