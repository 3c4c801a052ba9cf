package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** {@code bench lakehouse}: Freshet writes tables that nobody else looks after, and then Trino reads and checks them. */
final class Lakehouse implements Benchmark {
    private static final List<Map.Entry<String, Part>> PARTS = List.of(
            Map.entry("upserts", UpsertScan::write),
            Map.entry("sorted", SortedScan::write),
            Map.entry("sinks", ManySinks::write));

    /** One measurement's first half, which writes its tables under a folder. */
    @FunctionalInterface
    interface Part {
        Written write(Path folder, BenchmarkOptions options) throws IOException, InterruptedException;
    }

    /** Its second half, which checks the tables and returns its lines of the report. */
    @FunctionalInterface
    interface Reading {
        String read(TrinoCluster trino) throws IOException, SQLException;
    }

    /** @param tables the metadata files of the tables that Trino is to have, by name */
    record Written(Map<String, String> tables, Reading reading) {}

    @Override
    public String run(BenchmarkOptions options) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("freshet-bench-lakehouse");
        try {
            List<Written> parts = new ArrayList<>();
            for (Map.Entry<String, Part> part : options.chosen(PARTS, Map.Entry::getKey)) {
                parts.add(part.getValue().write(Files.createDirectory(folder.resolve(part.getKey())), options));
            }
            StringBuilder report = new StringBuilder("read by a Trino coordinator and one worker\n");
            try (TrinoCluster trino = TrinoCluster.start(options);
                    Lake lake = Lake.open(CatalogSpec.embedded(trino.home()))) {
                lake.createSchema("public");
                for (Written part : parts) {
                    part.tables()
                            .forEach((name, metadata) ->
                                    lake.catalog().registerTable(TableIdentifier.of("public", name), metadata));
                    report.append(part.reading().read(trino));
                }
            }
            return report.toString();
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    /** Freshet on a new home in the folder, where only a FLUSH brings a checkpoint. */
    static Freshet open(Path folder, BenchmarkOptions options) {
        Map<String, String> settings = new HashMap<>(Map.of("checkpoint.interval", "1h"));
        settings.putAll(options.freshetSettings);
        return Freshet.open(Settings.of(folder.resolve("home"), settings));
    }

    /** The current metadata file of a table in that home. */
    static String metadata(Path folder, String table) {
        return metadata(CatalogSpec.embedded(folder.resolve("home")), table);
    }

    static String metadata(CatalogSpec catalog, String table) {
        try (Lake lake = Lake.open(catalog)) {
            return TableImage.of(lake.load(TableIdentifier.of("public", table)).orElseThrow())
                    .metadataLocation();
        }
    }

    /** Starts a JVM whose errors go to ours. */
    static Process java(List<String> options, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+ExitOnOutOfMemoryError",
                "-D" + Benchmarks.LOG_LEVEL + "=error"));
        command.addAll(options);
        command.addAll(arguments);
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        return process;
    }

    /** What such a JVM printed, once it has ended well. */
    static String answer(Process process, String name) throws IOException, InterruptedException {
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.waitFor() != 0) {
            throw new IOException("%s stopped with exit status %s. %s".formatted(name, process.exitValue(), output));
        }
        return output;
    }
}
