package io.freshet.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.StoredFormat;
import io.freshet.iceberg.catalog.ControlTable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a later release has stored is refused by its number, whatever else it holds, and is left as it is. */
class NewerFormatTest extends OneProcess {
    private static final String NEWER = "{\"format\":" + (StoredFormat.VERSION + 1) + ",\"unheardOf\":[]}";
    private static final String REFUSAL =
            "is stored in format " + (StoredFormat.VERSION + 1) + ", and this version of Freshet reads up to";

    @BeforeEach
    void define() {
        run("CREATE TABLE t (x INT)", "CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t");
    }

    @Test
    void anUpgradeStopsARunningProcessAndRefusesANewOne() throws IOException {
        outside(lake -> {
            ControlTable control = ControlTable.open(lake, "default");
            control.compareAndSet(control.read(), NEWER).orElseThrow();
        });

        assertRefused("INSERT INTO t VALUES (1)", "this deployment " + REFUSAL);
        assertThatThrownBy(world::start).hasMessageContaining("this deployment " + REFUSAL);
        world.run(40_000);
        outside(lake ->
                assertThat(ControlTable.open(lake, "default").read().value()).isEqualTo(NEWER));
    }

    @ParameterizedTest
    @ValueSource(strings = {"definitions", "epochs"})
    void eachDocumentHasItsOwnFormat(String folder) throws IOException {
        node.close();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.filter(file -> file.toString().matches(".*/" + folder + "/[^/]*\\.json\\.gz"))
                    .toList()) {
                try (OutputStream output = new GZIPOutputStream(Files.newOutputStream(file))) {
                    output.write(NEWER.getBytes(UTF_8));
                }
            }
        }

        assertThatThrownBy(() -> world.start().execute("SELECT * FROM v"))
                .hasMessageContainingAll("/" + folder + "/", REFUSAL);
    }
}
