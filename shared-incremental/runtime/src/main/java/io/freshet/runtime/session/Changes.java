package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.Backoff;
import io.freshet.iceberg.edit.TableEditor;
import io.freshet.iceberg.maintain.WriteSpec;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.ForeignTable;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.query.FixedInput;
import io.freshet.sql.Selection;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** INSERT, UPDATE and DELETE. Each is one Iceberg commit, which views then follow. */
final class Changes {
    private static final int MAX_TRIES = 20;

    private final Call call;
    private final Queries queries;
    private @Nullable Plan returning;

    /** A statement's effect on a table, and the rows that it reports. */
    private record Edit(List<Delta> changes, List<Delta> rows) {}

    Changes(Call call) {
        this.call = call;
        queries = new Queries(call);
    }

    Result returning(Statement.Returning statement) {
        returning =
                call.authorized(call.planner(false).select(statement.query()).plan());
        if (statement.change() instanceof Statement.Insert insert) {
            return insert(insert);
        }
        return statement.change() instanceof Statement.Update update
                ? update(update)
                : delete((Statement.Delete) statement.change());
    }

    Result insert(Statement.Insert statement) {
        TableDefinition table = target(statement.table(), Access.Action.INSERT);
        Selection selection =
                call.planner(false).insert(statement, call.relations(false).byId(table.id()));
        call.authorized(selection.plan());
        if (table.icebergEngine() && selection.plan().scans().stream().anyMatch(this::streams)) {
            if (returning != null) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT, "an INSERT that keeps streaming takes no RETURNING");
            }
            return new SinkCreation(call).stream(statement, table);
        }
        return edit("INSERT", table, before -> {
            List<Delta> rows = queries.run(selection, Map.of(table.id(), before));
            if (table.appendOnly() && table.key() != null) {
                refuseDuplicateKeys(table, table.key(), before, rows);
            }
            return new Edit(rows, rows);
        });
    }

    private boolean streams(PlanNode.Scan scan) {
        return call.names()
                .definitions()
                .byId(scan.relationId())
                .filter(input -> input.kind() != ObjectKind.TABLE || input instanceof Definition.Maintained)
                .isPresent();
    }

    Result delete(Statement.Delete statement) {
        TableDefinition table = target(statement.table(), Access.Action.DELETE);
        Plan plan = call.authorized(
                call.planner(false).delete(statement, call.relations(false).byId(table.id())));
        return edit("DELETE", table, before -> {
            List<Delta> rows = queries.run(plan, Map.of(table.id(), before));
            return new Edit(rows.stream().map(Delta::negate).toList(), rows);
        });
    }

    Result update(Statement.Update statement) {
        TableDefinition table = target(statement.table(), Access.Action.UPDATE);
        Plan plan = call.authorized(
                call.planner(false).update(statement, call.relations(false).byId(table.id())));
        int width = table.columns().size();
        return edit("UPDATE", table, before -> {
            List<Delta> pairs = queries.run(plan, Map.of(table.id(), before));
            List<Delta> removed = pairs.stream()
                    .map(pair ->
                            pair.withColumns(pair.columns().subList(0, width)).negate())
                    .toList();
            List<Delta> added = pairs.stream()
                    .map(pair -> pair.withColumns(pair.columns().subList(width, 2 * width)))
                    .toList();
            List<Delta> changes =
                    Stream.concat(removed.stream(), added.stream()).toList();
            List<Integer> key = table.key();
            if (key != null && movesKeys(table, key, removed, added)) {
                refuseDuplicateKeys(table, key, before, changes);
            }
            return new Edit(changes, added);
        });
    }

    private static boolean movesKeys(TableDefinition table, List<Integer> key, List<Delta> removed, List<Delta> added) {
        RowCodec codec = new RowCodec(table.columns().select(key).types());
        return IntStream.range(0, added.size()).anyMatch(index -> {
            int size = added.get(index).size();
            BytesColumn before = codec.encode(removed.get(index).columns(key), size);
            return !Arrays.equals(
                    before.bytes(),
                    codec.encode(added.get(index).columns(key), size).bytes());
        });
    }

    /** An INSERT replaces the row of a key, but an UPDATE that moves a row onto another would lose one unasked. */
    private void refuseDuplicateKeys(TableDefinition table, List<Integer> key, FixedInput before, List<Delta> changes) {
        List<Type> types = table.columns().select(key).types();
        PlanNode after = new PlanNode.Union(
                List.of(new PlanNode.Scan("before", key, types), new PlanNode.Scan("changes", key, types)));
        PlanNode check = new PlanNode.KeyCheck(
                0,
                after,
                IntStream.range(0, key.size()).boxed().toList(),
                table.header().name());
        PlanNode nothing = new PlanNode.Filter(check, new Expression.Literal("false", Type.BOOLEAN));
        Plan plan = new Plan(
                nothing,
                table.columns().select(key),
                false,
                null,
                call.settings().timeZone().getId());
        queries.run(plan, Map.of("before", before, "changes", FixedInput.of(changes)));
    }

    private TableDefinition target(Name name, Access.Action action) {
        Definition found = call.names().require(name, ObjectKind.TABLE, action);
        if (found instanceof ForeignTable foreign) {
            Table table = call.deployment().tables().load(foreign);
            WriteSpec.otherWriter(
                            table.properties(), call.deployment().settings().deployment())
                    .ifPresent(writer -> {
                        throw new FreshetException(
                                ErrorCode.CONFLICT, foreign.title() + " is written by deployment \"" + writer + "\"");
                    });
            return new TableDefinition(
                    foreign.header(), foreign.columns(), null, foreign.place(), false, null, null, null, false);
        }
        if (!(found instanceof TableDefinition table)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    found.title() + " is filled by its connector, so it takes no " + action);
        }
        if (table.appendOnly() && action != Access.Action.INSERT) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, table.title() + " is APPEND ONLY, so it takes no " + action);
        }
        return table;
    }

    private Result edit(String verb, TableDefinition definition, Function<FixedInput, Edit> editor) {
        call.names()
                .definitions()
                .at(definition.place(), call.deployment().settings().catalog(), SinkDefinition.class)
                .ifPresent(sink -> {
                    throw new FreshetException(
                            ErrorCode.CONFLICT,
                            definition.title() + " is written by " + sink.title()
                                    + " alone; drop the sink to change it by hand");
                });
        for (int attempt = 1; attempt <= MAX_TRIES; attempt++) {
            Table table = call.deployment().tables().load(definition);
            TableImage basis = TableImage.of(table);
            Edit edit = editor.apply(FixedInput.of(table, definition.columns(), basis, List.of()));
            long count = Queries.count(edit.rows());
            List<Delta> returned = returning == null
                    ? List.of()
                    : queries.run(returning, Map.of(definition.id(), FixedInput.of(edit.rows())));
            call.checkCancelled();
            boolean applied;
            try {
                applied = count == 0
                        || TableEditor.apply(table, definition.columns(), definition.key(), basis, edit.changes());
            } finally {
                call.maintenance().tableChanged(definition.place());
            }
            if (applied) {
                call.maintenance().keepOrder(definition.id());
                return call.rows(verb + " " + count, returning == null ? Schema.of() : returning.schema(), returned);
            }
            Backoff.pause(attempt);
        }
        throw new FreshetException(
                ErrorCode.CONFLICT,
                "other writers keep changing the same rows of " + definition.title() + "; try again");
    }
}
