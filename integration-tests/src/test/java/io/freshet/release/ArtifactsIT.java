package io.freshet.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MoreCollectors;
import io.freshet.testing.Programs;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code ./mvnw package} makes. Trino's and Spark's own tests run the plugin and the jar. */
class ArtifactsIT {
    private static final Path PROJECT = SparkInstallation.PROJECT;
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final Path JDK = Path.of(System.getProperty("java.home"));

    @Test
    void theArchiveRunsTheShellAndAnEmbeddingProgramOutsideTheCheckout(@TempDir Path folder) throws IOException {
        Path zip = built("shared-incremental/cli", ".zip");
        Programs.run(
                List.of(
                        "unzip",
                        "-q",
                        zip.toString(),
                        "-d",
                        folder.resolve("with space").toString()),
                Map.of(),
                LIMIT);
        Path root = folder.resolve("with space")
                .resolve(zip.getFileName().toString().replace(".zip", ""));
        Path link = Files.createSymbolicLink(folder.resolve("freshet"), root.resolve("bin/freshet"));
        String home = folder.resolve("home").toString();

        String shown = Programs.run(
                List.of(link.toString(), "sql", "--home", home, "--format", "csv", "-f", root + "/examples/orders.sql"),
                Map.of("JAVA_HOME", JDK.toString(), "FRESHET_JAVA_OPTS", "-XX:TieredStopAtLevel=1"),
                LIMIT);
        assertThat(shown.lines()).containsSubsequence("Chile,2,39.50", "Kenya,1,80.00", "Kenya,2,39.50");

        String embedded = Programs.run(
                List.of(
                        JDK + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        root + "/lib/*",
                        root + "/examples/embedding/Takings.java",
                        home),
                Map.of(),
                LIMIT);
        assertThat(embedded).isEqualToIgnoringNewLines("Chile: 12.50");
    }

    @Test
    void eachBundleListsTheLibrariesThatItCarries() throws IOException {
        for (Path bundle : List.of(
                built("shared-incremental/cli", ".zip"),
                built("trino-streaming-plugin", ".zip"),
                SparkInstallation.FRESHET_JAR)) {
            try (ZipFile zip = new ZipFile(bundle.toFile())) {
                ZipEntry list = zip.stream()
                        .filter(entry -> entry.getName().endsWith("/THIRD-PARTY.txt"))
                        .collect(MoreCollectors.onlyElement());
                assertThat(new String(zip.getInputStream(list).readAllBytes(), UTF_8))
                        .as("%s", bundle)
                        .contains("org.apache.iceberg:iceberg-core", "org.apache.kafka:kafka-clients")
                        .doesNotContain("org.junit", "Unknown license");
            }
        }
    }

    @Test
    void theSparkJarHidesEveryLibraryButTheNativeSqlite() throws IOException {
        assertThat(entries(SparkInstallation.FRESHET_JAR))
                .filteredOn(name -> name.endsWith(".class") && !name.startsWith("io/freshet/"))
                .allMatch(name -> name.startsWith("org/sqlite/"));
    }

    @Test
    void theLibraryHasSourcesAndJavadoc() throws IOException {
        assertThat(entries(built("shared-incremental/runtime", "-sources.jar")))
                .contains("io/freshet/runtime/Freshet.java");
        assertThat(entries(built("shared-incremental/runtime", "-javadoc.jar")))
                .contains("io/freshet/runtime/Freshet.html");
    }

    private static Path built(String module, String ending) throws IOException {
        try (Stream<Path> files = Files.list(PROJECT.resolve(module).resolve("target"))) {
            return files.filter(file -> file.toString().endsWith(ending)).collect(MoreCollectors.onlyElement());
        }
    }

    private static List<String> entries(Path archive) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
