package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.freshet.iceberg.catalog.Lake;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/** A plain table, whose DML is run by processes under {@link Chaos}. */
final class Prices implements Inflow {
    private final World world;
    private final Chaos chaos;
    private final List<List<Row>> versions = new ArrayList<>(List.of(List.of()));

    Prices(World world, Chaos chaos) {
        this.world = world;
        this.chaos = chaos;
    }

    @Override
    public List<String> definitions() {
        return List.of("CREATE TABLE IF NOT EXISTS prices (k BIGINT PRIMARY KEY, v BIGINT)");
    }

    @Override
    public List<String> relations() {
        return List.of("prices");
    }

    /** A statement that fails must have been applied whole or not at all. */
    @Override
    public void change() {
        List<Row> before = Iterables.getLast(versions);
        Row row = new Row(world.random.nextInt(3), 10L * versions.size());
        List<Row> after = new ArrayList<>(before);
        boolean deletes = after.removeIf(old -> old.k() == row.k()) && world.random.nextBoolean();
        if (!deletes) {
            after.add(row);
        }
        String sql = deletes
                ? "DELETE FROM prices WHERE k = " + row.k()
                : "INSERT INTO prices VALUES (%d, %d)".formatted(row.k(), row.v());
        versions.add(after);
        if (chaos.attempt(sql).isEmpty()) {
            chaos.landAll();
            try (Lake lake = world.lakeOf("")) {
                List<String> found = Rows.of(
                        lake.load(TableIdentifier.parse("public.prices")).orElseThrow());
                assertThat(found).as("prices after %s has failed", sql).isIn(Oracle.lines(before), Oracle.lines(after));
                if (found.equals(Oracle.lines(before))) {
                    versions.remove(version());
                }
            }
        }
    }

    @Override
    public int version() {
        return versions.size() - 1;
    }

    @Override
    public List<Row> rows(String relation, int version) {
        return versions.get(version);
    }
}
