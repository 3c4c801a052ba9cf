package io.freshet.localtrino;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The files of a local cluster, under {@code HOME/trino}. Those in {@code etc} are the user's, and are written only if
 * missing. Those in {@code run} last as long as the cluster.
 */
final class Installation implements AutoCloseable {
    private static final String OWN_JARS = "io.freshet";

    private final Path home;
    private final Path folder;
    private final FileChannel lock;

    private Installation(Path home, Path folder, FileChannel lock) {
        this.home = home;
        this.folder = folder;
        this.lock = lock;
    }

    static Installation prepare(Path home, Path plugin) throws IOException {
        if (plugin.toString().isEmpty() || !Files.exists(plugin)) {
            throw new StartException("FRESHET_TRINO_PLUGIN must name the plugin's zip or folder, and is " + plugin);
        }
        Path folder = Files.createDirectories(home.resolve("trino"));
        FileChannel lock =
                FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new StartException("another Trino is running on " + home + "; stop it, or pick another with --home");
        }
        Installation installation = new Installation(home, folder, lock);
        installation.clear();
        Files.createDirectories(installation.logs());
        installation.writeIfMissing(
                "etc/catalog/freshet.properties", "connector.name=freshet\nfreshet.home=${ENV:FRESHET_HOME}\n");
        installation.writeIfMissing(
                "etc/catalog/tpch.properties",
                "connector.name=tpch\ntpch.column-naming=STANDARD\ntpch.double-type-mapping=DECIMAL\n");
        installation.writeIfMissing(
                "etc/config.properties", "# Settings for every node, over those that ./freshet trino picks.\n");
        installation.writeIfMissing(
                "etc/log.properties", "io.trino.bootstrap=WARN\norg.apache.iceberg=WARN\norg.apache.kafka=WARN\n");
        installation.install(plugin.toAbsolutePath());
        return installation;
    }

    Path home() {
        return home;
    }

    /** Every node's working folder. */
    Path folder() {
        return folder;
    }

    Path run() {
        return folder.resolve("run");
    }

    Path plugins() {
        return run().resolve("plugin");
    }

    Path logs() {
        return folder.resolve("log");
    }

    @Override
    public void close() {
        try (lock) {
            clear();
        } catch (IOException e) {
            System.err.println("warning: cannot remove " + run() + ": " + e);
        }
    }

    private void clear() throws IOException {
        if (Files.exists(run())) {
            MoreFiles.deleteRecursively(run(), RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private void writeIfMissing(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        if (!Files.exists(file)) {
            MoreFiles.createParentDirectories(file);
            Files.writeString(file, text);
        }
    }

    /** The plugin holds the jars of Trino's Iceberg connector, so they also serve as that plugin, in another loader. */
    private void install(Path plugin) throws IOException {
        Path freshet = Files.createDirectories(plugins().resolve("freshet"));
        if (Files.isDirectory(plugin)) {
            for (Path file : MoreFiles.listFiles(plugin)) {
                Files.createSymbolicLink(freshet.resolve(file.getFileName()), file);
            }
        } else {
            try (FileSystem zip = FileSystems.newFileSystem(plugin)) {
                for (Path file : MoreFiles.listFiles(zip.getPath("freshet"))) {
                    Files.copy(file, freshet.resolve(file.getFileName().toString()));
                }
            }
        }
        Path iceberg = Files.createDirectories(plugins().resolve("iceberg"));
        for (Path file : MoreFiles.listFiles(freshet)) {
            if (!file.getFileName().toString().startsWith(OWN_JARS)) {
                Files.createSymbolicLink(iceberg.resolve(file.getFileName()), file);
            }
        }
        Path services = Files.createDirectories(iceberg.resolve("services/META-INF/services"));
        Files.writeString(services.resolve("io.trino.spi.Plugin"), "io.trino.plugin.iceberg.IcebergPlugin\n");
    }
}
