package io.freshet.connectors.postgres;

import com.google.common.collect.Maps;
import io.freshet.connectors.cdc.ChangeSink;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What must stay as it is for the log to tell all of a table's rows: its partitions, its place in the publication, and its
 * enums' labels. The log says nothing when these change, so the catalogs are compared with what they last held. That is
 * kept in the position, as they may change while nobody reads.
 */
final class Premises {
    private static final String PARTITION = "p";
    private static final String MEMBERSHIP = "m";
    private static final String LABEL = "l";

    /**
     * Gives a table, a premise, its value, and whether it is a partition that was a table before. A system column's entry
     * is never updated, so it tells which transaction created its table.
     */
    private static final String QUERY = """
            WITH RECURSIVE tree (root, part, joined, attached) AS (
              SELECT oid, oid, '', false FROM pg_class WHERE oid = ANY (?::oid[])
              UNION ALL
              SELECT root, inhrelid, i.xmin::text, attached OR i.xmin::text <> a.xmin::text
              FROM tree JOIN pg_inherits i ON inhparent = part JOIN pg_class c ON c.oid = inhrelid AND relispartition
              JOIN pg_attribute a ON attrelid = inhrelid AND attnum = -1)
            SELECT root, 'p' || part, joined, attached FROM tree WHERE part <> root
            UNION ALL
            SELECT root, 'm' || r.oid, '', false FROM tree JOIN pg_publication_rel r ON prrelid = root
            JOIN pg_publication p ON p.oid = prpubid WHERE part = root AND pubname = ?
            UNION ALL
            SELECT root, 'l' || e.oid, enumlabel::text, false FROM tree JOIN pg_attribute ON attrelid = root
            JOIN pg_type t ON t.oid = atttypid JOIN pg_enum e ON enumtypid IN (t.oid, typbasetype, typelem)
            WHERE part = root""";

    private final Session session;
    private final String publication;
    private Map<String, Map<String, String>> known;

    Premises(Session session, String publication, Map<String, Map<String, String>> known) {
        this.session = session;
        this.publication = publication;
        this.known = known;
    }

    Map<String, Map<String, String>> known() {
        return known;
    }

    /** Stops each of these tables for which a premise has failed, and forgets all other tables. */
    void check(Set<String> oids, ChangeSink sink) throws IOException, SQLException {
        Map<String, Map<String, String>> now = Maps.toMap(oids, oid -> new HashMap<>());
        Map<String, String> failures = new HashMap<>();
        for (List<String> row : session.rows(QUERY, "{" + String.join(",", oids) + "}", publication)) {
            String oid = row.get(0);
            String premise = row.get(1);
            Objects.requireNonNull(now.get(oid)).put(premise, row.get(2));
            Map<String, String> before = known.get(oid);
            if (before != null && !before.containsKey(premise) && row.get(3).equals("t") && mayHaveRows(premise)) {
                failures.put(oid, "a table with rows has been attached to it as a partition");
            }
        }
        now.forEach((oid, values) -> known.getOrDefault(oid, Map.of())
                .forEach((premise, was) ->
                        failure(premise, was, values.get(premise)).ifPresent(reason -> failures.put(oid, reason))));
        for (Map.Entry<String, String> failure : failures.entrySet()) {
            sink.broken(failure.getKey(), failure.getValue());
        }
        known = now;
    }

    private boolean mayHaveRows(String partition) throws SQLException {
        return session.value("SELECT pg_relation_size(?::oid) > 0", partition.substring(PARTITION.length()))
                .equals("t");
    }

    /** A label that is gone has left with its column, which the table notices for itself. */
    private Optional<String> failure(String premise, String was, @Nullable String is) {
        if (was.equals(is) || (is == null && premise.startsWith(LABEL))) {
            return Optional.empty();
        }
        return Optional.of(
                switch (premise.substring(0, 1)) {
                    case PARTITION -> "one of its partitions has been dropped or detached";
                    case MEMBERSHIP -> "it has been out of publication " + publication + " for a while";
                    default -> "the value '%s' of an enum has been renamed to '%s'".formatted(was, is);
                });
    }
}
