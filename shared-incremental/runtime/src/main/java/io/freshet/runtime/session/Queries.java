package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.source.Source;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Answer;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.maintain.ViewRows;
import io.freshet.runtime.query.FileCache;
import io.freshet.runtime.query.FixedInput;
import io.freshet.runtime.query.IndexedRows;
import io.freshet.runtime.query.OneOff;
import io.freshet.runtime.query.RowPlan;
import io.freshet.runtime.query.Search;
import io.freshet.sql.Selection;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Runs a statement's queries on the relations as they are now, with all healthy views at one epoch. */
final class Queries {
    private final Call call;
    private final @Nullable FileCache cache;
    private final OneOff runner;

    Queries(Call call) {
        this(call, null);
    }

    /** With a cache, a filter by key goes through an index. */
    Queries(Call call, @Nullable FileCache cache) {
        this.call = call;
        this.cache = cache;
        runner = new OneOff(
                call.deployment(),
                call::cancelled,
                this::badInput,
                call.settings().queryBytes());
    }

    private void badInput(InputError error) {
        call.notice("some input could not be decoded: broken messages are skipped, and bad values are NULL");
    }

    Result select(Statement.Select statement) {
        Selection selection = authorized(statement);
        List<Delta> rows = run(selection, Map.of());
        return call.rows("SELECT " + count(rows), columnsOf(selection), rows);
    }

    DeltaStream stream(Statement.Select statement) {
        return answer(authorized(statement), Map.of()).rows();
    }

    private Selection authorized(Statement.Select statement) {
        Selection selection = call.planner(false).select(statement.query());
        call.authorized(selection.plan());
        return selection;
    }

    static Schema columnsOf(Selection selection) {
        return new Schema(selection.plan().schema().fields().subList(0, selection.visibleColumns()));
    }

    static long count(List<Delta> rows) {
        return rows.stream().mapToLong(Delta::size).sum();
    }

    /** A query's rows. If it only filters and projects one relation, they are read as the caller takes them. */
    Answer answer(Selection selection, Map<String, FixedInput> given) {
        Optional<RowPlan> plan = selection.order().isEmpty() ? RowPlan.of(selection) : Optional.empty();
        if (plan.isEmpty()) {
            return Answer.of(call.rows(Answer.SELECT, columnsOf(selection), run(selection, given)));
        }
        List<Source> sources = new ArrayList<>();
        try {
            FixedInput input = requireNonNull(
                    inputs(selection.plan(), given, sources).get(plan.get().relationId()));
            DeltaStream rows = plan.get().stream(input, runner.clockMicros(), this::badInput, call::checkCancelled);
            return new Answer(
                    Answer.SELECT,
                    columnsOf(selection),
                    FixedInput.closing(rows, () -> sources.forEach(Source::close)),
                    () -> call.done(Answer.SELECT).notices(),
                    input.memory().stream().mapToLong(Delta::retainedBytes).sum());
        } catch (RuntimeException e) {
            sources.forEach(Source::close);
            throw e;
        }
    }

    /** All rows of a plan. The given inputs stand in for the relations of those ids. */
    List<Delta> run(Plan plan, Map<String, FixedInput> given) {
        return run(new Selection(plan, plan.schema().size(), List.of(), 0, null), given);
    }

    List<Delta> run(Selection selection, Map<String, FixedInput> given) {
        List<Source> sources = new ArrayList<>();
        try {
            return runner.run(selection, inputs(selection.plan(), given, sources));
        } finally {
            sources.forEach(Source::close);
        }
    }

    private Map<String, FixedInput> inputs(Plan plan, Map<String, FixedInput> given, List<Source> opened) {
        List<String> ids = plan.scans().stream()
                .map(PlanNode.Scan::relationId)
                .filter(id -> !given.containsKey(id))
                .distinct()
                .toList();
        Definitions definitions = call.names().definitions();
        List<String> viewIds = ids.stream()
                .filter(id -> SystemTable.byId(id).isEmpty() && call.names().byId(id) instanceof ViewDefinition)
                .toList();
        if (ids.contains(SystemTable.ERRORS.info().id())) {
            // An expression that fails on the rows of the last DML is reported when the views take them.
            call.maintenance()
                    .read(Lists.transform(definitions.ofType(Definition.Maintained.class), Definition::id), call);
        }
        Map<String, ViewRows> views =
                viewIds.isEmpty() ? Map.of() : call.maintenance().read(viewIds, call);
        Map<String, FixedInput> inputs = new HashMap<>(given);
        for (String id : ids) {
            inputs.put(
                    id,
                    SystemTable.byId(id)
                            .map(table -> FixedInput.of(List.of(table.rows(call))))
                            .orElseGet(() -> fix(call.names().byId(id), plan, views, opened)));
        }
        return inputs;
    }

    private FixedInput fix(Definition definition, Plan plan, Map<String, ViewRows> views, List<Source> opened) {
        if (definition instanceof SourceDefinition external) {
            Source source = call.deployment().connectors().open(external.spec());
            opened.add(source);
            return FixedInput.of(source, external, call::notice);
        }
        Table table = call.deployment().tables().load((Definition.Located) definition);
        Schema columns = ((Definition.Relation) definition).columns();
        ViewRows rows = definition instanceof ViewDefinition view
                ? ViewRows.of(view, views)
                : new ViewRows(TableImage.of(table), List.of(), null, 0);
        if (rows.staleness() != null) {
            call.notice(definition.title() + " is not up to date: " + rows.staleness());
        }
        return Optional.ofNullable(cache)
                .map(files -> new IndexedRows(files, table, columns, rows.image(), rows.memory()))
                .flatMap(indexed -> narrow(plan, definition.id(), indexed))
                .map(found -> FixedInput.of(List.of(found)))
                .orElseGet(() -> FixedInput.of(table, columns, rows.image(), rows.memory()));
    }

    /** What an index finds is held whole, so rows that are too large for that are scanned. */
    private Optional<Delta> narrow(Plan plan, String relationId, IndexedRows rows) {
        try {
            return BatchLimit.within(
                    call.settings().queryBytes(), () -> Search.narrow(plan, relationId, rows, runner.clockMicros()));
        } catch (FreshetException e) {
            if (e.code() == ErrorCode.LIMIT_EXCEEDED) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
