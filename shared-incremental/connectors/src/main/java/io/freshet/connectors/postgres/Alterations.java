package io.freshet.connectors.postgres;

import com.google.common.collect.Maps;
import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the tables that have been altered, of which the log says nothing until one of their rows changes.
 *
 * <p>The catalogs are ahead of the log. So a new shape is told only once the log has passed the moment at which it was
 * seen, and only if the table still has it.
 */
final class Alterations {
    private final Session session;

    /** By OID, each table's shape as its capture knows it, or as it was last told. */
    private final Map<String, Set<List<String>>> told = new HashMap<>();

    private Map<String, Set<List<String>>> pending = Map.of();
    private List<UpstreamTable> followed = List.of();

    Alterations(Session session) {
        this.session = session;
    }

    /** Says whether there are new shapes, which must wait until the log has come as far as its present end. */
    boolean look(List<UpstreamTable> tables) throws SQLException {
        if (!tables.equals(followed)) {
            followed = tables;
            told.clear();
            // Of two captures that disagree on a table, one has something to be told.
            tables.forEach(table ->
                    told.merge(table.identity(), shapeOf(table), (one, other) -> one.equals(other) ? one : Set.of()));
        }
        Map<String, Set<List<String>>> before = pending;
        pending = Map.copyOf(Maps.filterEntries(
                shapes(told.keySet()), shape -> !shape.getValue().equals(told.get(shape.getKey()))));
        return !pending.isEmpty() && !pending.equals(before);
    }

    boolean arePending() {
        return !pending.isEmpty();
    }

    void tell(ChangeSink sink) throws IOException, SQLException {
        for (Map.Entry<String, Set<List<String>>> seen : pending.entrySet()) {
            UpstreamTable table =
                    new PostgresCatalog(session).table(seen.getKey()).orElse(null);
            if (table != null && shapeOf(table).equals(seen.getValue())) {
                sink.altered(table);
                told.put(seen.getKey(), seen.getValue());
            }
        }
        pending = Map.of();
    }

    private static Set<List<String>> shapeOf(UpstreamTable table) {
        return table.columns().stream()
                .map(column -> List.of(
                        column.name(),
                        column.identity(),
                        column.nativeType(),
                        table.key().contains(column.name()) ? "t" : "f"))
                .collect(Collectors.toSet());
    }

    private Map<String, Set<List<String>>> shapes(Set<String> oids) throws SQLException {
        return session.rows("""
                SELECT attrelid, attname, attnum, format_type(atttypid, atttypmod), coalesce(attnum = ANY (conkey), false)
                FROM pg_attribute LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
                WHERE attrelid = ANY (?::oid[]) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''""", "{" + String.join(",", oids) + "}").stream()
                .collect(Collectors.groupingBy(
                        row -> row.get(0), Collectors.mapping(row -> row.subList(1, row.size()), Collectors.toSet())));
    }
}
