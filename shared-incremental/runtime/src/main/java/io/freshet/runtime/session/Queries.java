package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.source.Source;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.deployment.Connectors;
import io.freshet.runtime.maintain.ViewRows;
import io.freshet.runtime.query.FixedInput;
import io.freshet.runtime.query.OneOff;
import io.freshet.sql.Selection;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/** Runs a statement's queries on the relations as they are now, with all healthy views at one epoch. */
final class Queries {
    private final Call call;
    private final OneOff runner;

    Queries(Call call) {
        this.call = call;
        runner = new OneOff(
                call.deployment(),
                call::cancelled,
                error -> call.notice(
                        "some input could not be decoded: broken messages are skipped, and bad values are NULL"));
    }

    Result select(Statement.Select statement) {
        Selection selection = call.planner(false).select(statement.query());
        call.authorized(selection.plan());
        List<Delta> rows = run(selection, Map.of());
        Schema schema = new Schema(selection.plan().schema().fields().subList(0, selection.visibleColumns()));
        return call.rows("SELECT " + count(rows), schema, rows);
    }

    static long count(List<Delta> rows) {
        return rows.stream().mapToLong(Delta::size).sum();
    }

    /** All rows of a plan. The given inputs stand in for the relations of those ids. */
    List<Delta> run(Plan plan, Map<String, FixedInput> given) {
        return run(new Selection(plan, plan.schema().size(), List.of(), 0, null), given);
    }

    List<Delta> run(Selection selection, Map<String, FixedInput> given) {
        List<String> ids = selection.plan().scans().stream()
                .map(PlanNode.Scan::relationId)
                .filter(id -> !given.containsKey(id))
                .distinct()
                .toList();
        Definitions definitions = call.names().definitions();
        List<String> viewIds = ids.stream()
                .filter(id ->
                        SystemTable.byId(id).isEmpty() && call.names().byId(id) instanceof Definition.ViewDefinition)
                .toList();
        if (ids.contains(SystemTable.ERRORS.info().id())) {
            // An expression that fails on the rows of the last DML is reported when the views take them.
            call.maintenance()
                    .read(Lists.transform(definitions.ofType(Definition.Maintained.class), Definition::id), call);
        }
        Map<String, ViewRows> views =
                viewIds.isEmpty() ? Map.of() : call.maintenance().read(viewIds, call);
        Map<String, FixedInput> inputs = new HashMap<>(given);
        List<Source> sources = new ArrayList<>();
        try {
            for (String id : ids) {
                inputs.put(
                        id,
                        SystemTable.byId(id)
                                .map(table -> FixedInput.of(List.of(table.rows(call))))
                                .orElseGet(() -> fix(call.names().byId(id), views, sources)));
            }
            return runner.run(selection, inputs);
        } finally {
            sources.forEach(Source::close);
        }
    }

    private FixedInput fix(Definition definition, Map<String, ViewRows> views, List<Source> opened) {
        if (definition instanceof Definition.SourceDefinition external) {
            Source source = Connectors.open(external.spec());
            opened.add(source);
            return FixedInput.of(source, external, call::notice);
        }
        Table table = call.deployment().tables().load((Definition.Located) definition);
        Schema columns = ((Definition.Relation) definition).columns();
        if (!(definition instanceof Definition.ViewDefinition view)) {
            return FixedInput.of(table, columns, TableImage.of(table), List.of());
        }
        ViewRows rows = ViewRows.of(view, views);
        if (rows.staleness() != null) {
            call.notice(definition.title() + " is not up to date: " + rows.staleness());
        }
        return FixedInput.of(table, columns, rows.image(), rows.memory());
    }
}
