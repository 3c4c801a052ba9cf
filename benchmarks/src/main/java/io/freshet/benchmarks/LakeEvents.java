package io.freshet.benchmarks;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;

/** The input of {@code bench lakehouse}: a file of JSON lines that grows, and the rows that it should leave in a table. */
final class LakeEvents {
    static final int CUSTOMERS = 100_000;

    /** What Trino is asked of a table, in order to read all of it. */
    static final String SUMS = "SELECT count(*), sum(id), sum(customer), sum(amount), sum(length(note)) FROM ";

    private static final int NOTE_LENGTH = 16;

    private final Path file;
    private final SplittableRandom random = new SplittableRandom(1);
    private final int[] customers;
    private final int[] amounts;
    private int ids;

    LakeEvents(Path file, int capacity) throws IOException {
        this.file = Files.createFile(file);
        customers = new int[capacity];
        amounts = new int[capacity];
    }

    Path file() {
        return file;
    }

    /** The statement that defines the source {@code events} over a file. */
    static String source(Path file) {
        return """
                CREATE SOURCE events (id BIGINT, customer BIGINT, amount BIGINT, note VARCHAR)
                WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON""".formatted(file.toString().replace("'", "''"));
    }

    /** A sink into the table of its own name, which commits at each FLUSH and never by the clock. */
    static String sink(String name, String query, String options) {
        return """
                CREATE SINK %1$s_sink AS %2$s
                WITH (connector = 'iceberg', database.name = 'public', table.name = '%1$s', %3$s)""".formatted(name, query, options);
    }

    void insert(int rows) throws IOException {
        append(rows, () -> ids++);
    }

    /** Gives new values to ids chosen evenly from all. */
    void update(int rows) throws IOException {
        append(rows, () -> random.nextInt(ids));
    }

    /** The answer to {@link #SUMS} over the newest row of each id whose customer is chosen. */
    String sums(IntPredicate customer) {
        long[] sums = new long[4];
        for (int id = 0; id < ids; id++) {
            if (customer.test(customers[id])) {
                sums[0]++;
                sums[1] += id;
                sums[2] += customers[id];
                sums[3] += amounts[id];
            }
        }
        return "%s %s %s %s %s".formatted(sums[0], sums[1], sums[2], sums[3], sums[0] * NOTE_LENGTH);
    }

    private void append(int rows, IntSupplier nextId) throws IOException {
        try (Writer out = Files.newBufferedWriter(file, StandardOpenOption.APPEND)) {
            for (int row = 0; row < rows; row++) {
                int id = nextId.getAsInt();
                customers[id] = random.nextInt(CUSTOMERS);
                amounts[id] = random.nextInt(1_000_000);
                out.write("{\"id\":" + id + ",\"customer\":" + customers[id] + ",\"amount\":" + amounts[id]
                        + ",\"note\":\"" + HexFormat.of().toHexDigits(random.nextLong()) + "\"}\n");
            }
        }
    }
}
