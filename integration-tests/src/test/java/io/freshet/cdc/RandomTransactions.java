package io.freshet.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sessions that change a bank's tables at random until closed. No transaction changes the sum of all balances. */
final class RandomTransactions implements AutoCloseable {
    static final int ACCOUNTS = 3000;
    static final long TOTAL = 2 * 100L * ACCOUNTS;

    private static final int SESSIONS = 3;
    private static final int NOTES = 400;

    private final AtomicBoolean stopped = new AtomicBoolean();
    private final ExecutorService threads = Executors.newFixedThreadPool(SESSIONS);
    private final List<Future<Integer>> commits = new ArrayList<>();

    static void createTables(Upstream upstream) throws Exception {
        String accounts = IntStream.range(0, ACCOUNTS)
                .mapToObj(id -> "(%d, %d, 100)".formatted(id, id % 7))
                .collect(Collectors.joining(", "));
        upstream.run(
                "CREATE TABLE checking (id INT PRIMARY KEY, branch INT, balance BIGINT)",
                "CREATE TABLE savings (id INT PRIMARY KEY, branch INT, balance BIGINT)",
                "CREATE TABLE notes (author VARCHAR(10), id INT, account INT, body TEXT, PRIMARY KEY (author, id))",
                "INSERT INTO checking VALUES " + accounts,
                "INSERT INTO savings VALUES " + accounts);
    }

    RandomTransactions(Upstream upstream, long seed) {
        for (int session = 0; session < SESSIONS; session++) {
            Random random = new Random(seed * SESSIONS + session);
            commits.add(threads.submit(() -> work(upstream, random)));
        }
    }

    private int work(Upstream upstream, Random random) throws Exception {
        int committed = 0;
        try (Connection connection = upstream.connections().call();
                java.sql.Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!stopped.get()) {
                try {
                    for (int count = 1 + random.nextInt(4); count > 0; count--) {
                        for (String sql : change(random)) {
                            statement.execute(sql);
                        }
                    }
                    Thread.sleep(random.nextInt(60));
                    if (random.nextInt(10) > 0) {
                        connection.commit();
                        committed++;
                    }
                } catch (SQLException e) {
                    // Sessions may deadlock, or pick the same key.
                    if (!e.getSQLState().matches("(23|40).*")) {
                        throw e;
                    }
                }
                connection.rollback();
            }
        }
        return committed;
    }

    private static List<String> change(Random random) {
        int account = random.nextInt(ACCOUNTS);
        String author = "'a" + random.nextInt(2) + "'";
        int id = random.nextInt(NOTES);
        String note = " WHERE author = " + author + " AND id BETWEEN " + id + " AND " + (id + 3);
        return switch (random.nextInt(8)) {
            case 0, 1 -> {
                // The long ones are stored out of line.
                byte[] body = new byte[random.nextInt(3) == 0 ? 3000 : 5];
                random.nextBytes(body);
                yield List.of("INSERT INTO notes VALUES (%s, %d, %d, '%s')"
                        .formatted(author, id, account, HexFormat.of().formatHex(body)));
            }
            case 2 -> List.of("UPDATE notes SET account = " + account + note);
            case 3 -> List.of("UPDATE notes SET id = id + " + (random.nextInt(41) - 20) + note);
            case 4 ->
                List.of(
                        random.nextBoolean()
                                ? "DELETE FROM notes" + note
                                : "UPDATE checking SET branch = " + random.nextInt(7) + " WHERE id = " + account);
            default -> {
                int amount = random.nextInt(21) - 10;
                yield List.of(
                        "UPDATE checking SET balance = balance - (" + amount + ") WHERE id = " + account,
                        "UPDATE savings SET balance = balance + (" + amount + ") WHERE id = "
                                + random.nextInt(ACCOUNTS));
            }
        };
    }

    @Override
    public void close() throws ExecutionException {
        stopped.set(true);
        threads.shutdown();
        for (Future<Integer> count : commits) {
            assertThat(Uninterruptibles.getUninterruptibly(count)).isPositive();
        }
    }
}
