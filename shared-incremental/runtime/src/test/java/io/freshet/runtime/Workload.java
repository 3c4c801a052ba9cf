package io.freshet.runtime;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Two tables and a source, and random changes to them, with NULLs, duplicates and a hot key, made in DuckDB as well. */
final class Workload {
    private static final String COLUMNS = "k BIGINT, a BIGINT, d DECIMAL(18,2), s VARCHAR";

    private final Random random;
    private final DuckDb oracle;
    private final Path file;
    private final List<String> relations = new ArrayList<>(List.of("keyed", "bag", "events"));
    private final List<String> views = new ArrayList<>();
    private int events;

    Workload(World world, DuckDb oracle, World.Node node) throws IOException {
        random = world.random;
        this.oracle = oracle;
        file = Files.createFile(world.home.resolve("events.jsonl"));
        for (String table : List.of("keyed (id INT PRIMARY KEY, " + COLUMNS + ")", "bag (" + COLUMNS + ")")) {
            oracle.run("CREATE TABLE " + table);
            node.execute("CREATE TABLE " + table + layout());
        }
        oracle.run("CREATE TABLE events (n INT, " + COLUMNS + ")");
        node.execute(
                "CREATE SOURCE events (n INT, %s, WATERMARK FOR n AS n - 2) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"
                        .formatted(COLUMNS, file));
    }

    List<String> views() {
        return views;
    }

    private String layout() {
        List<String> shapes =
                List.of("", "", ", partitioning = 's'", ", partitioning = 'bucket(k, 2)', sorted_by = 'd DESC, s'");
        return " WITH (format_version = '" + (2 + random.nextInt(2)) + "'" + shapes.get(random.nextInt(shapes.size()))
                + ")";
    }

    /** Defines a random view in the oracle, and gives the statement that defines it in Freshet. */
    String newView() {
        String name = "v" + views.size();
        String query =
                new RandomQueries(random, relations).query(views.isEmpty() ? random.nextInt(3) : random.nextInt(2));
        oracle.run("CREATE VIEW " + name + " AS " + query);
        if (views.isEmpty()) {
            relations.add(name);
        }
        views.add(name);
        return "CREATE MATERIALIZED VIEW IF NOT EXISTS " + name + layout() + " AS " + query;
    }

    /** Makes one change, and says whether it was to the source, which views see only after a while. */
    boolean change(World.Node node) throws IOException {
        int kind = random.nextInt(10);
        if (kind < 2) {
            for (int count = 1 + random.nextInt(3); count > 0; count--) {
                String row = row();
                oracle.run("INSERT INTO events VALUES (" + events + ", " + row + ")");
                String json = "{\"n\":" + events++
                        + ",\"k\":%s,\"a\":%s,\"d\":%s,\"s\":%s}\n"
                                .formatted((Object[]) row.replace('\'', '"').split(", "));
                Files.writeString(file, json, StandardOpenOption.APPEND);
            }
            return true;
        }
        String table = random.nextBoolean() ? "keyed" : "bag";
        String where = " WHERE "
                + List.of("k = " + key(), "a < " + random.nextInt(4), "s IS NULL", "d > 2")
                        .get(random.nextInt(4));
        String sql;
        if (kind < 7) {
            int firstId = random.nextInt(8);
            sql = IntStream.range(0, 1 + random.nextInt(4))
                    .mapToObj(index -> table.equals("keyed")
                            ? "(" + (firstId + index) + ", " + row() + ")"
                            : twiceSometimes("(" + row() + ")"))
                    .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
        } else if (kind < 9) {
            sql = "UPDATE " + table + " SET "
                    + List.of("k = " + key(), "a = a + 1", "s = 'c', d = NULL").get(random.nextInt(3)) + where;
        } else {
            sql = "DELETE FROM " + table + where;
        }
        oracle.run(sql.replace("INSERT INTO keyed", "INSERT OR REPLACE INTO keyed"));
        node.execute(sql);
        return false;
    }

    private String twiceSometimes(String row) {
        return random.nextInt(5) == 0 ? row + ", " + row : row;
    }

    private String key() {
        return orNull(random.nextInt(3) == 0 ? 1 : random.nextInt(6));
    }

    private String row() {
        return String.join(
                ", ",
                key(),
                orNull(random.nextInt(5)),
                orNull(BigDecimal.valueOf(random.nextInt(9) * 55L - 99, 2)),
                orNull("'" + "abé".charAt(random.nextInt(3)) + "'"));
    }

    private String orNull(Object value) {
        return random.nextInt(7) == 0 ? "null" : value.toString();
    }
}
