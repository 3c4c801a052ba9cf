package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.shell.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The shell is killed again and again, in the first copy too, while a database takes random transactions. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
abstract class KillTests {
    private static final int KILLS = Integer.getInteger("kills", 2);
    private static final long SEED = Long.getLong("seed", 1);
    private static final String TOTAL =
            "SELECT sum(balance) AS total FROM (SELECT balance FROM checking UNION ALL SELECT balance FROM savings) AS accounts";
    private static final Map<String, String> VIEWS = Map.of(
            "total", TOTAL,
            "branches",
                    "SELECT c.branch, count(*) AS n, sum(c.balance + s.balance) AS held, min(s.balance) AS least FROM checking c JOIN savings s ON s.id = c.id GROUP BY c.branch",
            "noted", "SELECT n.author, n.id, n.body, c.balance FROM notes n LEFT JOIN checking c ON c.id = n.account");

    @TempDir
    Path home;

    abstract Upstream upstream() throws Exception;

    @Test
    void viewsEndEqualToTheDatabasesOwnAnswers() throws Exception {
        Upstream upstream = upstream();
        RandomTransactions.createTables(upstream);
        Shell.configure(home, Map.of("checkpoint.interval", "400ms"));
        Random random = new Random(SEED);
        try (RandomTransactions transactions = new RandomTransactions(upstream, SEED)) {
            killInTheFirstCopy(upstream);
            for (int kill = 0; kill < KILLS; kill++) {
                try (Shell shell = new Shell(home)) {
                    if (kill == 0) {
                        defineViews(shell);
                    }
                    for (int reads = random.nextInt(20); reads >= 0; reads--) {
                        assertThat(shell.run("SELECT * FROM total"))
                                .containsExactly(List.of(Long.toString(RandomTransactions.TOTAL)));
                        assertThat(shell.run(TOTAL)).containsExactly(List.of(Long.toString(RandomTransactions.TOTAL)));
                        Thread.sleep(random.nextInt(60));
                    }
                    shell.kill();
                }
            }
        }
        try (Follower freshet = new Follower(home)) {
            freshet.run("FLUSH");
            for (Map.Entry<String, String> view : VIEWS.entrySet()) {
                assertThat(freshet.run("SELECT * FROM " + view.getKey()))
                        .containsExactlyInAnyOrderElementsOf(upstream.run(view.getValue()));
            }
            freshet.agrees(upstream, "SELECT * FROM checking ORDER BY id");
            freshet.agrees(upstream, "SELECT * FROM savings ORDER BY id");
        }
    }

    private void killInTheFirstCopy(Upstream upstream) throws Exception {
        try (Shell shell = new Shell(home)) {
            shell.run("CREATE SOURCE bank WITH (" + upstream.options() + ", snapshot.batch_size = '100')");
            shell.run("SET background_ddl = true");
            for (String table : List.of("notes", "checking", "savings")) {
                shell.run("CREATE TABLE %s (*) FROM bank TABLE '%s.%s'".formatted(table, upstream.schema(), table));
            }
            // Tables are copied in turn, so the others are now in the middle of theirs.
            Follower.await("the first table", () -> statusOf(shell, "notes").equals("running"));
            shell.kill();
        }
    }

    private static String statusOf(Shell shell, String table) throws IOException {
        return shell.run("SELECT status FROM system.relations WHERE name = '" + table + "'")
                .get(0)
                .get(0);
    }

    private static void defineViews(Shell shell) throws IOException {
        for (Map.Entry<String, String> view : new TreeMap<>(VIEWS).entrySet()) {
            shell.run("CREATE MATERIALIZED VIEW " + view.getKey() + " AS " + view.getValue());
        }
    }
}
