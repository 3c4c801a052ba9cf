package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real threads: sessions move amounts between rows while others define, read and drop views. */
@Timeout(120)
class ConcurrentSessionsTest {
    @TempDir
    Path home;

    @Test
    void everyQuerySeesAllViewsAtOneEpochAndNoUpdateIsLost() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Freshet freshet = Freshet.open(Settings.of(home, Map.of("checkpoint.interval", "50ms")))) {
            Session main = freshet.newSession();
            main.execute("CREATE TABLE accounts (id INT PRIMARY KEY, balance INT)");
            main.execute("INSERT INTO accounts VALUES (0, 0), (1, 0), (2, 0), (3, 0)");
            main.execute(
                    "CREATE MATERIALIZED VIEW even AS SELECT sum(balance) AS total FROM accounts WHERE id % 2 = 0");
            List<Future<?>> work = new ArrayList<>();
            for (int pair = 0; pair < 2; pair++) {
                String transfer = "UPDATE accounts SET balance = balance + 1 - 2 * (id % 2) WHERE id / 2 = " + pair;
                work.add(threads.submit(() -> IntStream.range(0, 15)
                        .forEach(round -> freshet.newSession().execute(transfer))));
                String view = "odd" + pair;
                work.add(threads.submit(() -> IntStream.range(0, 3).forEach(round -> {
                    Session session = freshet.newSession();
                    session.execute("CREATE MATERIALIZED VIEW " + view
                            + " AS SELECT sum(balance) AS total FROM accounts WHERE id % 2 = 1");
                    for (int look = 0; look < 3; look++) {
                        assertThat(Rows.of(session.execute("SELECT e.total + o.total FROM even e, " + view + " o")))
                                .containsExactly("0");
                    }
                    session.execute("DROP MATERIALIZED VIEW " + view);
                })));
            }
            for (Future<?> task : work) {
                task.get();
            }
            assertThat(Rows.of(main.execute("SELECT * FROM even"))).containsExactly("30");
        } finally {
            threads.shutdownNow();
        }
    }
}
