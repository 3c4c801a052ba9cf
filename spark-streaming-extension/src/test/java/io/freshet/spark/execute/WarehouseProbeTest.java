package io.freshet.spark.execute;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarehouseProbeTest {
    @Test
    void anotherFolderAtTheSamePathIsRefusedByTheSettingToChange(@TempDir Path folder) throws IOException {
        WarehouseProbe probe = WarehouseProbe.of(folder.resolve("warehouse"));
        probe.check("executor 0");
        Files.move(folder.resolve("warehouse"), folder.resolve("elsewhere"));
        assertThatThrownBy(() -> probe.check("executor 1"))
                .hasMessageContainingAll("executor 1 cannot see", "spark.freshet.catalog");
        WarehouseProbe.of(folder.resolve("warehouse"));
        assertThatThrownBy(() -> probe.check("executor 1")).hasMessageContaining("cannot see");
    }
}
