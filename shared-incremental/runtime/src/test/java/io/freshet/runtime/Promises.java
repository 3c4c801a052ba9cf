package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Streams;
import io.freshet.runtime.Oracle.Query;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;

/** Checks what Freshet promises of a simulated pipeline's outputs. Tables are read with Iceberg's own library. */
final class Promises {
    /** The views and CDC tables, by name. */
    final Map<String, Query> views = new LinkedHashMap<>();
    /** Their tables and those of the sinks. */
    final Map<String, Query> tables = new LinkedHashMap<>();

    final Map<Ledger, Query> ledgers = new LinkedHashMap<>();
    final Map<Subscriber, Query> subscribers = new LinkedHashMap<>();

    private final Oracle oracle;

    Promises(Oracle oracle) {
        this.oracle = oracle;
    }

    /** One query of all these views. */
    static String queryOf(Collection<String> names) {
        return names.stream()
                .map("SELECT '%1$s', k, v FROM %1$s"::formatted)
                .collect(Collectors.joining(" UNION ALL "));
    }

    /** Each view is its query at some moment, and all the healthy ones are at the same, which lies between transactions. */
    void rightAndConsistent(Result result) {
        List<List<Integer>> shared = oracle.moments();
        for (String name : views.keySet()) {
            List<List<Integer>> moments = Oracle.when(views.get(name), rowsOf(name, result), oracle.moments());
            assertThat(moments)
                    .as("Right: the moments at which %s had %s", name, rowsOf(name, result))
                    .isNotEmpty();
            if (result.notices().stream().noneMatch(notice -> notice.contains('"' + name + "\" is not up to date"))) {
                shared = shared.stream().filter(moments::contains).toList();
            }
        }
        assertThat(shared)
                .as("Consistent: the moments at which the views had %s", Rows.of(result))
                .isNotEmpty();
    }

    private static List<String> rowsOf(String view, Result result) {
        return Rows.of(result).stream()
                .filter(row -> row.startsWith(view + " "))
                .map(row -> row.substring(view.length() + 1))
                .sorted()
                .toList();
    }

    /** After a FLUSH, every view has all the input. */
    void upToDate(World.Node process) {
        if (!views.isEmpty()) {
            Result result = process.execute(queryOf(views.keySet()));
            views.forEach((name, query) ->
                    assertThat(rowsOf(name, result)).as("Right: %s", name).isEqualTo(query.at(oracle.now())));
        }
    }

    /** After a FLUSH, every table and every sink's target has all the input, and has it once. */
    void exactlyOnce(Map<String, Table> committed) {
        committed.forEach((name, table) -> {
            List<String> rows = Rows.of(table);
            if (isHistory(table)) {
                neverWrong(name, tables.get(name), statesAtCommits(table, rows));
            }
            assertThat(isHistory(table) ? History.replay(rows) : rows)
                    .as("Exactly once: %s", name)
                    .isEqualTo(tables.get(name).at(oracle.now()));
        });
        ledgers.forEach((ledger, query) -> eachChangeOnce("a ledger", query, ledger.changes));
        subscribers.forEach((subscriber, query) -> eachChangeOnce(subscriber.name, query, subscriber.changes));
    }

    private void eachChangeOnce(String name, Query query, List<String> changes) {
        // The backfill of a query that only adds rows is delivered in pieces, in any order.
        if (changes.stream().anyMatch(change -> change.contains("Delete"))) {
            neverWrong(name, query, History.states(changes));
        }
        assertThat(History.replay(changes)).as("Exactly once: %s", name).isEqualTo(query.at(oracle.now()));
    }

    private static List<List<String>> statesAtCommits(Table history, List<String> changes) {
        return Streams.stream(history.snapshots())
                .flatMap(snapshot -> Stream.ofNullable(snapshot.summary().get("freshet.epoch")))
                .map(epoch -> History.replay(History.upTo(Long.parseLong(epoch), changes)))
                .toList();
    }

    private static boolean isHistory(Table table) {
        return table.schema().findField("_op") != null;
    }

    /** Each of a table's earlier snapshots is its query at some moment, too. */
    void rightAtEveryCommit(String name, Table table) {
        List<List<String>> states = new ArrayList<>();
        for (Snapshot snapshot : table.snapshots()) {
            if (!isHistory(table) && !snapshot.equals(table.currentSnapshot())) {
                List<String> rows = Rows.of(table, IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()));
                // Until its first commit a table is empty, and a fence leaves it so.
                if (!(states.isEmpty() && rows.isEmpty() && snapshot.summary().containsKey("freshet.fence"))) {
                    states.add(rows);
                }
            }
        }
        neverWrong(name, tables.get(name), states);
    }

    private void neverWrong(String name, Query query, List<List<String>> states) {
        List<List<Integer>> possible = oracle.moments();
        for (List<String> rows : states) {
            List<List<Integer>> moments = Oracle.when(query, rows, possible);
            assertThat(moments)
                    .as("Right: the moments, never going back, at which %s had %s, of %s", name, rows, states)
                    .isNotEmpty();
            possible = oracle.since(moments);
        }
    }

    /** A view's table has its columns and no others, and no table has ever had an equality delete. */
    void open(Map<String, Table> committed) {
        committed.forEach((name, table) -> {
            if (name.startsWith("public.")) {
                assertThat(table.schema().columns())
                        .as("Open: %s", name)
                        .map(Types.NestedField::name)
                        .containsExactly("k", "v");
            }
            assertThat(table.snapshots())
                    .as("Open: the equality deletes of %s", name)
                    .allMatch(snapshot ->
                            snapshot.summary().get("total-equality-deletes").equals("0"));
        });
    }

    /**
     * Since an earlier moment, each table has been given no more rows than its query has gained, or a history has changes.
     *
     * @param oldFiles the names of the files at that moment. A new process commits what it finds staged, even if it cancels out.
     */
    void proportional(
            List<Integer> earlier, Set<String> oldFiles, Map<String, Table> before, Map<String, Table> after) {
        after.forEach((name, table) -> {
            Multiset<String> old = HashMultiset.create(tables.get(name).at(earlier));
            Multiset<String> current = HashMultiset.create(tables.get(name).at(oracle.now()));
            long changed = Multisets.difference(current, old).size()
                    + (isHistory(table) ? Multisets.difference(old, current).size() : 0);
            long written = Streams.stream(table.snapshots())
                    .filter(snapshot -> before.get(name).snapshot(snapshot.snapshotId()) == null)
                    .filter(snapshot -> !snapshot.operation().equals(DataOperations.REPLACE))
                    .flatMap(snapshot -> Streams.stream(SnapshotChanges.builderFor(table)
                            .snapshot(snapshot)
                            .build()
                            .addedDataFiles()))
                    .filter(file -> !oldFiles.contains(new File(file.location()).getName()))
                    .mapToLong(DataFile::recordCount)
                    .sum();
            assertThat(written).as("Proportional: the rows written to %s", name).isLessThanOrEqualTo(changed);
        });
    }

    /** A pipeline that is built anew stamps its table with another writer. */
    static void notRebuilt(Map<String, Table> before, Map<String, Table> after) {
        before.forEach((name, table) -> Optional.ofNullable(table.properties().get("freshet.writer"))
                .ifPresent(writer -> assertThat(after.get(name).properties())
                        .as("One engine: %s", name)
                        .containsEntry("freshet.writer", writer)));
    }
}
