package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.PlainView;
import io.freshet.sql.rewrite.PlanPrinter;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SHOW, DESCRIBE and EXPLAIN. */
final class Listings {
    private final Call call;

    Listings(Call call) {
        this.call = call;
    }

    Result objects(ObjectKind kind) {
        List<Definition> found = call.names()
                .visible()
                .filter(definition -> definition.kind() == kind)
                .sorted(Comparator.comparing(this::nameOf))
                .toList();
        return text("SHOW", List.of("name"), Lists.transform(found, definition -> List.of(nameOf(definition))));
    }

    Result backpressure() {
        return new SinkReports(call).backpressure(this::nameOf);
    }

    Result schemas() {
        Set<String> names = new TreeSet<>(call.deployment().tables().lake(null).schemaNames());
        names.remove(ControlTable.NAMESPACE);
        names.addAll(List.of(SessionContext.SHELL.schema(), SystemTable.SCHEMA));
        return text("SHOW", List.of("name"), names.stream().map(List::of).toList());
    }

    private String nameOf(Definition definition) {
        Definition.Header header = definition.header();
        return header.schema().equals(call.settings().context().schema())
                ? header.name()
                : header.schema() + "." + header.name();
    }

    Result creation(Statement.ShowCreate statement) {
        Definition definition = call.names().requireDefined(statement.name(), statement.kind(), Access.Action.SHOW);
        return text(
                "SHOW",
                List.of("name", "statement"),
                List.of(List.of(nameOf(definition), definition.header().sql())));
    }

    Result setting(String name) {
        return text("SHOW", List.of(name), List.of(List.of(call.settings().get(name))));
    }

    Result columns(Name name) {
        Optional<SystemTable> system = SystemTable.byId(name.schema() + "." + name.name());
        if (system.isPresent()) {
            return columns(system.get().info().columns(), null);
        }
        Definition definition = call.names().require(name, "relation");
        call.access()
                .check(
                        Access.Action.SHOW,
                        definition.kind(),
                        definition.header().schema(),
                        definition.header().name());
        if (definition instanceof Definition.Relation relation) {
            return columns(relation.columns(), relation.key());
        }
        if (definition instanceof PlainView view) {
            return columns(view.columns(), null);
        }
        if (definition instanceof Definition.Computed job) {
            return columns(job.plan().schema(), job.plan().key());
        }
        throw new FreshetException(
                ErrorCode.INVALID_STATEMENT, definition.title() + " has no columns; try SHOW CREATE");
    }

    private Result columns(Schema columns, @Nullable List<Integer> key) {
        Schema schema = Schema.of(SystemTable.text("name"), SystemTable.text("type"), new Field("key", Type.BOOLEAN));
        List<List<Object>> rows = IntStream.range(0, columns.size())
                .mapToObj(index -> List.<Object>of(
                        columns.field(index).name(),
                        columns.field(index).type().toString(),
                        key != null && key.contains(index)))
                .toList();
        return call.rows("DESCRIBE", schema, List.of(JavaValues.inserts(schema.types(), rows)));
    }

    Result explain(Statement statement) {
        Plan plan;
        if (statement instanceof Statement.CreateView view) {
            plan = call.planner(true).view(view.query());
        } else if (statement instanceof Statement.CreateSink sink) {
            plan = new SinkCreation(call).plan(sink);
        } else {
            plan = call.planner(false)
                    .select(((Statement.Select) statement).query())
                    .plan();
        }
        return text(
                "EXPLAIN",
                List.of("plan"),
                Lists.transform(PlanPrinter.print(call.authorized(plan), call.relations(true)), List::of));
    }

    private Result text(String tag, List<String> columns, List<List<String>> rows) {
        Schema schema = new Schema(Lists.transform(columns, SystemTable::text));
        return call.rows(tag, schema, List.of(JavaValues.inserts(schema.types(), rows)));
    }
}
