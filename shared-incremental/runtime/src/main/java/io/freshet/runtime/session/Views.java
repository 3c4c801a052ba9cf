package io.freshet.runtime.session;

import io.freshet.engine.Options;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Access;
import io.freshet.runtime.Quantities;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** CREATE and REFRESH of materialized views. */
public final class Views {
    private static final String MAX_STALENESS = "max_staleness";

    private final Call call;
    private final Registry registry;
    private final Deployment deployment;

    public Views(Call call) {
        this.call = call;
        registry = new Registry(call);
        deployment = call.deployment();
    }

    public Result create(Statement.CreateView statement, Map<String, String> notes, Consumer<Schema> columnCheck) {
        ViewDefinition old =
                statement.orReplace() && call.names().find(statement.name()).isPresent()
                        ? require(statement.name(), Access.Action.DROP)
                        : null;
        Definition.Header header =
                registry.header(ObjectKind.MATERIALIZED_VIEW, statement.name(), statement.options(), old);
        Options options = Creation.optionsOf(ObjectKind.MATERIALIZED_VIEW, statement);
        options.allowOnly(Set.of(
                Creation.COMMIT_INTERVAL,
                TableLayout.FORMAT_VERSION,
                TableLayout.PARTITIONING,
                TableLayout.SORTED_BY,
                Creation.BACKFILL,
                MAX_STALENESS));
        Long commitSeconds = Creation.commitSeconds(options);
        Long maxStaleness = Quantities.millis(options, MAX_STALENESS).orElse(null);

        boolean skipExpired = Creation.skipsExpired(options);
        Plan plan = call.authorized(call.planner(true).view(statement.query()));
        columnCheck.accept(plan.schema());
        TableLayout layout = TableLayout.parse(options, plan.schema());
        call.maintenance().requireMaintainer();
        ViewDefinition view = new ViewDefinition(
                header.using(call.names().used(Definition.Expanded.class)),
                header.id(),
                plan,
                Creation.starts(call, plan, skipExpired),
                new TablePlace(null, header.schema(), header.name()),
                commitSeconds,
                maxStaleness,
                statement.options(),
                notes);
        if (old == null) {
            registry.addWithTable(view, view.columns(), null, layout);
            registry.awaitCaughtUp(view, true);
        } else {
            new Replacement(call, old).replace(view, layout);
        }
        return call.done("CREATE MATERIALIZED VIEW");
    }

    private ViewDefinition require(Name name, Access.Action action) {
        return (ViewDefinition) call.names().require(name, ObjectKind.MATERIALIZED_VIEW, action);
    }

    Result refresh(Name name) {
        call.maintenance()
                .await(
                        new Goal(
                                Goal.Aim.REFRESH,
                                List.of(require(name, Access.Action.REFRESH).id())),
                        call);
        return call.done("REFRESH MATERIALIZED VIEW");
    }

    public Result annotate(Name name, UnaryOperator<Map<String, String>> change) {
        String id = require(name, Access.Action.ALTER).id();
        deployment.control().define(definitions -> {
            ViewDefinition view = (ViewDefinition) definitions.require(id);
            return definitions.replacing(view.withNotes(change.apply(view.notes())), List.of());
        });
        return call.done("ALTER MATERIALIZED VIEW");
    }
}
