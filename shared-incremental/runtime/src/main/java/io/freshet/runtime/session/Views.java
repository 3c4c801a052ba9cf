package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Access;
import io.freshet.runtime.Quantities;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definition.ViewDefinition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** CREATE, REPLACE, RENAME and REFRESH of materialized views. */
public final class Views {
    private static final String MAX_STALENESS = "max_staleness";
    private static final String STAND_IN = "__replacement";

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
                header,
                header.id(),
                plan,
                Creation.starts(call, plan, skipExpired),
                new TablePlace(null, header.schema(), header.name()),
                commitSeconds,
                maxStaleness,
                statement.options(),
                notes);
        if (old == null) {
            build(view, layout);
        } else if (old.columns().equals(view.columns()) && layoutOf(old).equals(layout)) {
            replaceQuery(
                    old,
                    view.named(
                            new Definition.Header(old.id(), header.schema(), header.name(), header.sql()),
                            old.place()));
        } else {
            replaceTable(old, view, layout);
        }
        return call.done("CREATE MATERIALIZED VIEW");
    }

    private static TableLayout layoutOf(ViewDefinition view) {
        return TableLayout.parse(new Options(view.title(), view.options()), view.columns());
    }

    private ViewDefinition require(Name name, Access.Action action) {
        return (ViewDefinition) call.names().require(name, ObjectKind.MATERIALIZED_VIEW, action);
    }

    private void build(ViewDefinition view, TableLayout layout) {
        registry.addWithTable(view, view.columns(), null, layout);
        registry.awaitCaughtUp(view, true);
    }

    /** The view keeps its table and its old rows until the new query has caught up. Only the difference is then written. */
    private void replaceQuery(ViewDefinition old, ViewDefinition view) {
        List<Definition.ForeignTable> oldInputs = call.names().definitions().ofType(Definition.ForeignTable.class);
        deployment.control().define(definitions -> {
            requireUnchanged(definitions, old);
            if (definitions.upstream(view.inputs(), true).contains(old.id())) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "the new query of " + old.title() + " cannot read the view itself");
            }
            if (old.plan().appendOnly() && !view.plan().appendOnly()) {
                refuseDependents(definitions, old, "its rows could then change or go");
            }
            if (old.key() != null && (view.key() == null || !old.key().containsAll(view.key()))) {
                refuseDependents(definitions, old, "its rows would no longer be unique by the same columns");
            }
            if (!view.plan()
                    .schedule()
                    .columns()
                    .keySet()
                    .containsAll(old.plan().schedule().columns().keySet())) {
                refuseDependents(definitions, old, "it would lose a watermark");
            }
            return definitions.replacing(view, call.names().foreignInputs(view));
        });
        try {
            registry.await(view);
        } catch (RuntimeException failure) {
            try {
                deployment
                        .control()
                        .define(definitions ->
                                requireUnchanged(definitions, view).replacing(old, oldInputs));
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    /** The new view is built beside the old one, which is maintained meanwhile, and then takes its name. */
    private void replaceTable(ViewDefinition old, ViewDefinition view, TableLayout layout) {
        String reason = "its columns or its table's layout would change";
        refuseDependents(call.names().definitions(), old, reason);
        if (view.inputs().contains(old.id())) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, "the new query of " + old.title() + " cannot read the view itself");
        }
        requireRenames("replace " + old.title() + " with other columns or another layout");
        Definition.Header header = view.header();
        String name = header.name() + STAND_IN + "_" + header.id().substring(0, 8);
        ViewDefinition standIn = view.named(
                new Definition.Header(header.id(), header.schema(), name, header.sql()),
                new TablePlace(null, header.schema(), name));
        registry.addWithTable(standIn, view.columns(), null, layout);
        try {
            call.maintenance().await(new Goal(Goal.Aim.FLUSH, List.of(view.id())), call);
            deployment.control().define(definitions -> {
                refuseDependents(requireUnchanged(definitions, old), old, reason);
                return requireUnchanged(definitions, standIn)
                        .replacing(view.named(header, view.place().movingFrom(standIn.place())), List.of())
                        .without(old.id())
                        .withUnowned(new Definitions.Unowned(old.id(), old.place(), deployment.nowMillis()));
            });
        } catch (RuntimeException e) {
            if (deployment.control().refresh().definitions().all().contains(standIn)) {
                registry.undo(standIn, true, e);
            }
            throw e;
        }
        call.maintenance().await(new Goal(Goal.Aim.STOP, List.of(old.id())), progress -> {});
        finishMove(view.id());
    }

    Result rename(Statement.Rename statement) {
        ViewDefinition view = require(statement.name(), Access.Action.ALTER);
        Name newName = new Name(
                statement.newName().schemaOr(view.header().schema()),
                statement.newName().name());
        String schema = registry.header(ObjectKind.MATERIALIZED_VIEW, newName, Map.of(), null)
                .schema();
        requireRenames("rename " + view.title());
        TablePlace place = new TablePlace(null, schema, newName.name());
        if (deployment.tables().find(place).isPresent()) {
            throw new FreshetException(ErrorCode.ALREADY_EXISTS, "table \"" + place + "\" already exists");
        }
        Definition.Header header = new Definition.Header(
                view.id(), schema, newName.name(), view.header().sql());
        deployment.control().define(definitions -> {
            requireUnchanged(definitions, view).requireFree(schema, header.name());
            return definitions.replacing(view.named(header, place.movingFrom(view.place())), List.of());
        });
        finishMove(view.id());
        return call.done("ALTER MATERIALIZED VIEW");
    }

    /** The view and those over it go back to the last checkpoint to open its table anew, so this waits for them. */
    private void finishMove(String id) {
        deployment.finishMove(id);
        List<String> ids = new ArrayList<>(List.of(id));
        call.names().definitions().dependents(id).forEach(dependent -> ids.add(dependent.id()));
        try {
            if (call.maintenance().holder().isPresent()) {
                call.maintenance().await(new Goal(Goal.Aim.CATCH_UP, ids), call);
            }
        } catch (FreshetException e) {
            call.notice("the view has its new name, but is not up to date: " + e.getMessage());
        }
    }

    private void requireRenames(String action) {
        if (deployment.settings().catalog().flavor() == CatalogSpec.Flavor.STORAGE) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "cannot " + action + ", as a storage catalog cannot rename tables; drop it and create it again");
        }
    }

    Result refresh(Name name) {
        call.maintenance()
                .await(
                        new Goal(
                                Goal.Aim.CATCH_UP,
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

    private static Definitions requireUnchanged(Definitions definitions, ViewDefinition view) {
        if (view.place().former() != null || !definitions.require(view.id()).equals(view)) {
            throw new FreshetException(
                    ErrorCode.CONFLICT, "another statement is changing " + view.title() + "; try again");
        }
        return definitions;
    }

    private static void refuseDependents(Definitions definitions, ViewDefinition view, String reason) {
        List<Definition> dependents = definitions.dependents(view.id());
        if (!dependents.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.HAS_DEPENDENTS,
                    "cannot replace %s, as %s, and it is used by %s"
                            .formatted(
                                    view.title(),
                                    reason,
                                    String.join(", ", Lists.transform(dependents, Definition::title))));
        }
    }
}
