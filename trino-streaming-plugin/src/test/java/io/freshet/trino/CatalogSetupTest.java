package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.units.DataSize;
import io.freshet.runtime.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogSetupTest {
    @TempDir
    Path home;

    @Test
    void theCatalogFileOverridesTheHomesSettings() throws IOException {
        Files.writeString(home.resolve("freshet.properties"), "memory=64MB\ndeployment=production\nparallelism=3\n");
        Settings settings = CatalogSetup.of("freshet", config().setMemory(DataSize.valueOf("1GB")), Map.of())
                .settings();
        assertThat(List.of(settings.memoryBytes(), settings.deployment(), settings.parallelism()))
                .containsExactly(1L << 30, "production", 3);
    }

    @Test
    void aRestCatalogInTheHomeIsTrinosTooAndIsMaintained() throws IOException {
        Files.writeString(
                home.resolve("freshet.properties"),
                "catalog.uri=http://127.0.0.1:1/catalog\ncatalog.token=hush\ns3.endpoint=http://127.0.0.1:2\n");
        CatalogSetup setup = CatalogSetup.of("freshet", config(), Map.of("s3.region", "us-east-1"));
        assertThat(setup.settings().maintain()).isTrue();
        assertThat(setup.icebergProperties())
                .containsAllEntriesOf(Map.of(
                        "iceberg.rest-catalog.uri", "http://127.0.0.1:1/catalog",
                        "iceberg.rest-catalog.security", "OAUTH2",
                        "iceberg.rest-catalog.oauth2.token", "hush",
                        "s3.path-style-access", "true",
                        "s3.region", "us-east-1"));
        assertThat(setup.toString()).doesNotContain("hush");
        assertThatThrownBy(() -> CatalogSetup.of("freshet", config(), Map.of("iceberg.catalog.type", "glue")))
                .hasMessageContaining("remove one");
    }

    @Test
    void aNodeThatCannotSeeALocalWarehouseNamesTheSetting() throws IOException {
        WarehouseCheck embedded = new WarehouseCheck(CatalogSetup.of("freshet", config(), Map.of()), "worker-1");
        assertThatThrownBy(embedded::checkHome).hasMessageContainingAll("worker-1", "freshet.home");
        Files.createDirectories(home.resolve("warehouse/freshet_system"));
        embedded.checkHome();

        WarehouseCheck shared = new WarehouseCheck(
                CatalogSetup.of(
                        "freshet", config(), Map.of("iceberg.catalog.type", "rest", "local.location", home.toString())),
                "worker-1");
        shared.checkTable("s3://bucket/table");
        shared.checkTable("local:///warehouse");
        assertThatThrownBy(() -> shared.checkTable("local:///elsewhere")).hasMessageContaining("local.location");
    }

    private FreshetConfig config() {
        return new FreshetConfig().setHome(home.toString());
    }
}
