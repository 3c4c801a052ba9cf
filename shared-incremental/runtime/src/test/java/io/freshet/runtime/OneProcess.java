package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests that run statements in one maintaining process, on the world's clock. */
abstract class OneProcess {
    @TempDir
    Path home;

    World world;
    World.Node node;

    @BeforeEach
    void start() {
        world = new World(home, 1);
        node = world.start();
    }

    @AfterEach
    void stop() {
        List.copyOf(world.nodes).forEach(World.Node::kill);
    }

    void restart() {
        node.close();
        node = world.start();
    }

    void crash() {
        node.kill();
        world.skip(Duration.ofSeconds(31).toMillis());
        node = world.start();
    }

    void run(String... statements) {
        node.run(statements);
    }

    List<String> rows(String relation) {
        return Rows.sorted(node.query("SELECT * FROM " + relation));
    }

    List<String> committed(String table) {
        run("FLUSH");
        return Rows.of(node.table(table));
    }

    void assertRefused(String statement, String... parts) {
        assertThatThrownBy(() -> node.execute(statement))
                .isInstanceOf(FreshetException.class)
                .hasMessageContainingAll(parts);
    }

    /** Defines a source over a new file, and gives the file. */
    Path source(String name, String columns, String moreOptions) throws IOException {
        Path file = Files.createFile(home.resolve(name + ".jsonl"));
        run("CREATE SOURCE %s (%s) WITH (connector = 'file', path = '%s'%s) FORMAT PLAIN ENCODE JSON"
                .formatted(name, columns, file, moreOptions));
        return file;
    }

    static void append(Path file, String... lines) throws IOException {
        Files.write(file, List.of(lines), StandardOpenOption.APPEND);
    }

    /** The files of all outboxes. */
    List<Path> changeFiles() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            return files.filter(file -> file.toString().endsWith(".changes")).toList();
        }
    }

    static String sink(String name, String query, String options) {
        return "CREATE SINK %s AS %s WITH (connector = 'iceberg', database.name = 'out', table.name = '%1$s', %s)"
                .formatted(name, query, options);
    }

    /** Works on the home's catalog as another engine would. */
    void outside(Outsider work) throws IOException {
        try (Lake lake = Lake.open(CatalogSpec.embedded(home))) {
            work.use(lake);
        }
    }

    interface Outsider {
        void use(Lake lake) throws IOException;
    }
}
