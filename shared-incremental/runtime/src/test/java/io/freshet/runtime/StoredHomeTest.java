package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.engine.StoredFormat;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Opens the homes that releases have left, and goes on with them. A released archive is never written again. For the
 * present format, {@code -Dfreshet.stored.write=true} writes one first.
 */
class StoredHomeTest {
    /** A home opens only where it was made, so builds on one machine take turns at this place. */
    private static final Path HOME = Path.of("/tmp/freshet-stored-home");

    private static final Path ARCHIVES = Path.of("src/test/resources/stored-homes");
    private static final Path CLICKS = HOME.resolve("clicks.jsonl");
    private static final Path CLOCK = HOME.resolve("clock");
    private static final int ROWS = 40;
    private static final String PASSWORD = "kept-since-format-1";
    private static final String LATE = "type = 'upsert', primary_key = 'id', commit_checkpoint_interval = 3600";
    private static final List<String> QUERIES = List.of(
            "SELECT c.n, u.name, u.tags FROM clicks c LEFT JOIN users u ON c.who = u.id",
            "SELECT a.id, b.id AS richer FROM users a FULL JOIN users b ON a.team = b.team AND a.balance < b.balance",
            "SELECT team, count(*) AS n, sum(balance) AS total, sum(score) AS score, min(name) AS first, max(balance) AS most, count(DISTINCT name) AS names FROM users GROUP BY team",
            "SELECT who, approx_count_distinct(page) AS pages, max(twice(n)) AS last FROM clicks GROUP BY who",
            "SELECT id, balance FROM users ORDER BY balance DESC, id LIMIT 5",
            "SELECT id, rank() OVER (PARTITION BY team ORDER BY balance) AS place, sum(balance) OVER (PARTITION BY team ORDER BY id) AS running FROM users",
            "SELECT id FROM users WHERE balance > (SELECT avg(balance) FROM users)",
            "SELECT id FROM named WHERE id NOT IN (SELECT who FROM clicks)",
            "SELECT window_start, page, count(*) AS n FROM TUMBLE(clicks, at, INTERVAL '10 minutes') GROUP BY window_start, page",
            "SELECT a.n, b.n AS m FROM clicks a JOIN clicks b ON a.page = b.page AND b.at BETWEEN a.at AND a.at + INTERVAL '9 minutes'",
            "SELECT name, count(*) AS n FROM v0 GROUP BY name");

    @Test
    void everyStoredHomeGoesOnFromItsState() throws IOException {
        try (FileChannel turn =
                FileChannel.open(Path.of(HOME + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            turn.lock();
            if (Boolean.getBoolean("freshet.stored.write")) {
                clear();
                write();
                pack(archive(StoredFormat.VERSION));
            }
            for (int format = 1; format <= StoredFormat.VERSION; format++) {
                clear();
                try (FileSystem archive = FileSystems.newFileSystem(archive(format))) {
                    copy(archive.getPath("/"), HOME);
                }
                goOn();
            }
            clear();
        }
    }

    /** Ends in a kill, with rows that are recorded but not committed, and others that are not yet read. */
    private static void write() throws IOException {
        Files.createFile(Files.createDirectories(HOME).resolve(CLICKS));
        World world = new World(HOME, 1);
        World.Node node = world.start();
        node.run(
                "CREATE SECRET s3 AS '" + PASSWORD + "'",
                "CREATE CONNECTION lake WITH (type = 'iceberg', warehouse.path = '" + HOME
                        + "/lake', s3.access.key = 'me', s3.secret.key = SECRET s3)",
                "CREATE TABLE users (id INT PRIMARY KEY, team INT, name VARCHAR, balance DECIMAL(12,2), score DOUBLE PRECISION, tags VARCHAR[])",
                "CREATE SOURCE clicks (n INT, who INT, page VARCHAR, at TIMESTAMPTZ, WATERMARK FOR at AS at - INTERVAL '1 minute') WITH (connector = 'file', path = '"
                        + CLICKS + "') FORMAT PLAIN ENCODE JSON",
                "CREATE VIEW named AS SELECT id FROM users WHERE name IS NOT NULL",
                "CREATE FUNCTION twice(x INT) RETURNS INT LANGUAGE SQL AS 'SELECT 2 * x'");
        OneProcess.append(CLICKS, "not JSON");
        change(node, 0);
        for (int view = 0; view < QUERIES.size(); view++) {
            node.run("CREATE MATERIALIZED VIEW v" + view + " AS " + QUERIES.get(view));
        }
        node.run(
                OneProcess.sink("late", "SELECT id, balance FROM users", LATE),
                OneProcess.sink("paused", "SELECT id, balance FROM users", "connection = lake, " + LATE),
                "CREATE SUBSCRIPTION feed FROM v4 WITH (retention = '1D')",
                "FLUSH",
                "ALTER SINK paused PAUSE");
        change(node, 1);
        world.run(25_000);
        node.kill();
        click(2);
        Files.writeString(CLOCK, Long.toString(node.nowMillis()));
    }

    private static void goOn() throws IOException {
        long written = Long.parseLong(Files.readString(CLOCK));
        assumeTrue(
                Files.getLastModifiedTime(CLOCK).toMillis()
                        > written - Duration.ofMinutes(5).toMillis(),
                "Iceberg commits nothing while the machine's clock is behind a table's");
        World world = new World(HOME, 2);
        world.skip(written + Duration.ofMinutes(1).toMillis() - world.nowMillis());
        World.Node node = world.start("parallelism", "3");
        try {
            assertThat(Rows.of(node.table("out.late")))
                    .isNotEqualTo(Rows.sorted(node.query("SELECT id, balance FROM users")));
            node.run("ALTER SINK paused RESUME", "DECLARE since SUBSCRIPTION CURSOR FOR feed SINCE BEGIN()");
            assertThat(node.query("FETCH 100 FROM since")).isNotEmpty();
            change(node, 3);
            node.run("FLUSH");

            assertThat(node.freshet().statistics().sourceRows())
                    .as("rows read, with no replay")
                    .isBetween(2L * ROWS, 3L * ROWS);
            List<ViewDefinition> views = node.freshet().definitions().ofType(ViewDefinition.class);
            assertThat(views).hasSizeGreaterThan(10);
            for (ViewDefinition view : views) {
                String sql = view.header().sql();
                List<String> expected = node.query(sql.substring(sql.indexOf("SELECT")));
                assertThat(node.query("TABLE " + view.header().name()))
                        .as(sql)
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(Rows.of(node.freshet().table(view))).as(sql).hasSameSizeAs(expected);
            }
            for (SinkDefinition sink : node.freshet().definitions().ofType(SinkDefinition.class)) {
                assertThat(Rows.of(node.freshet().table(sink)))
                        .as(sink.title())
                        .containsExactlyInAnyOrderElementsOf(node.query("SELECT id, balance FROM users"));
            }
            assertThat(node.query("SELECT payload FROM system.errors")).containsExactly("not JSON");
            assertThat(node.opened).anyMatch(catalog -> catalog.properties().containsValue(PASSWORD));
        } finally {
            node.kill();
        }
    }

    private static void change(World.Node node, int round) throws IOException {
        click(round);
        String rows = IntStream.range(round * 6, round * 6 + 10)
                .mapToObj(id -> "(%d, %d, 'user %d', %d.25, 0.%d, ARRAY['t%d'])"
                        .formatted(id, id % 3, id % 7, (id * 37 + round * 11) % 100, id, round))
                .collect(Collectors.joining(", "));
        node.run(
                "INSERT INTO users VALUES " + rows,
                "DELETE FROM users WHERE id = " + (round + 1),
                "UPDATE users SET balance = 99 - balance WHERE team = " + round % 2);
    }

    private static void click(int round) throws IOException {
        OneProcess.append(
                CLICKS,
                IntStream.range(round * ROWS, (round + 1) * ROWS)
                        .mapToObj(n -> "{\"n\": %d, \"who\": %d, \"page\": \"p%d\", \"at\": %d}"
                                .formatted(n, n % 13 * 2, n % 4, 1_750_000_000 + n * 60))
                        .toArray(String[]::new));
    }

    private static Path archive(int format) {
        return ARCHIVES.resolve("format-" + format + ".zip");
    }

    private static void pack(Path file) throws IOException {
        Files.createDirectories(ARCHIVES);
        Files.deleteIfExists(file);
        try (FileSystem archive = FileSystems.newFileSystem(file, Map.of("create", "true"))) {
            copy(HOME, archive.getPath("/"));
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = to.resolve(from.relativize(file).toString());
                Files.createDirectories(target.getParent());
                Files.copy(file, target);
            }
        }
    }

    private static void clear() throws IOException {
        if (Files.exists(HOME)) {
            MoreFiles.deleteRecursively(HOME, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
