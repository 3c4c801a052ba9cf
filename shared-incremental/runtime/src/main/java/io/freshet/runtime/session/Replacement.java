package io.freshet.runtime.session;

import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.LookupJoin;
import io.freshet.engine.time.Versions;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definition.Maintained;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.ForeignTable;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Puts a new materialized view in the place of an old one. Readers see the old rows until the new query has caught up. */
final class Replacement {
    private final Call call;
    private final Registry registry;
    private final Deployment deployment;
    private final Definitions before;
    private final ViewDefinition old;
    private boolean mayForget;

    Replacement(Call call, ViewDefinition old) {
        this.call = call;
        this.old = old;
        registry = new Registry(call);
        deployment = call.deployment();
        before = call.names().definitions();
    }

    void replace(ViewDefinition view, TableLayout layout) {
        mayForget = Creation.skipsExpired(new Options(view.title(), view.options()));
        keepHistoryOf(old);
        for (Definition.Expanded user : before.ofType(Definition.Expanded.class)) {
            if (user.dependencies().contains(old.id()) && !keepsTable(view, layout)) {
                throw new FreshetException(
                        ErrorCode.HAS_DEPENDENTS,
                        "cannot give " + old.title() + " other columns or another layout, as " + user.title()
                                + " uses it");
            }
        }
        if (before.upstream(view.inputs(), true).contains(old.id())) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, "the new query of " + old.title() + " cannot read the view itself");
        }
        if (keepsTable(view, layout)) {
            replaceQuery(view.named(view.header().withId(old.id()), old.place()));
        } else {
            replaceTable(view, layout);
        }
    }

    private boolean keepsTable(ViewDefinition view, TableLayout layout) {
        return old.columns().equals(view.columns())
                && TableLayout.parse(new Options(old.title(), old.options()), old.columns())
                        .equals(layout);
    }

    /** The view keeps its table, to which only the difference is written. */
    private void replaceQuery(ViewDefinition view) {
        Definitions after = refitted(before.replacing(view, call.names().foreignInputs(view)));
        deployment.control().define(definitions -> carried(before, after, definitions));
        try {
            registry.await(Stream.concat(Stream.of(view), after.dependents(old.id()).stream())
                    .filter(job -> !before.all().contains(job))
                    .toList());
        } catch (RuntimeException failure) {
            try {
                deployment.control().define(definitions -> carried(after, before, definitions));
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    /** The new view is built beside the old one, which is maintained meanwhile, and then takes its name. */
    private void replaceTable(ViewDefinition view, TableLayout layout) {
        Renaming renaming = new Renaming(call);
        renaming.requireRenames("replace " + old.title() + " with other columns or another layout");
        Definition.Header header = view.header();
        String name = header.name() + "__replacement_" + header.id().substring(0, 8);
        ViewDefinition standIn =
                view.named(header.named(header.schema(), name), new TablePlace(null, header.schema(), name));
        // The old view is out of reach by name, but stays until its dependents have been planned anew.
        Definitions both = before.with(standIn, call.names().foreignInputs(standIn));
        Definitions after = refitted(both.replacing(
                                old.named(old.header().named(header.schema(), name), old.place()), List.of())
                        .replacing(view.named(header, view.place().movingFrom(standIn.place())), List.of()))
                .without(old.id());
        registry.addWithTable(standIn, view.columns(), null, layout);
        try {
            call.maintenance().await(new Goal(Goal.Aim.FLUSH, List.of(view.id())), call);
            deployment
                    .control()
                    .define(definitions -> carried(both, after, definitions)
                            .withUnowned(new Definitions.Unowned(old.id(), old.place(), deployment.nowMillis())));
        } catch (RuntimeException e) {
            if (deployment.control().refresh().definitions().all().contains(standIn)) {
                registry.undo(standIn, true, e);
            }
            throw e;
        }
        call.maintenance().await(new Goal(Goal.Aim.STOP, List.of(old.id())), progress -> {});
        renaming.finish(view.id());
    }

    /** Makes the change from one set of definitions to another in the current set, if nothing that it touches has changed. */
    private Definitions carried(Definitions from, Definitions to, Definitions current) {
        List<Definition> changed = from.named()
                .filter(definition -> !to.all().contains(definition))
                .toList();
        if (old.place().former() != null
                || !current.all().containsAll(changed)
                || !Set.copyOf(current.dependents(old.id())).equals(Set.copyOf(from.dependents(old.id())))) {
            throw new FreshetException(
                    ErrorCode.CONFLICT, "another statement is changing " + old.title() + "; try again");
        }
        Definitions result = current;
        for (Definition definition :
                to.named().filter(candidate -> !from.all().contains(candidate)).toList()) {
            result = result.replacing(definition, to.ofType(ForeignTable.class));
        }
        return to.byId(old.id()).isPresent() ? result : result.without(old.id());
    }

    /** Plans each dependent anew if an input no longer has the columns or the qualities that its plan relied on. */
    private Definitions refitted(Definitions replaced) {
        Definitions result = replaced;
        for (Definition dependent : before.dependents(old.id())) {
            Definitions current = result;
            if (dependent instanceof Definition.Computed job
                    && job.inputs().stream().anyMatch(input -> weakened(input, current))) {
                if (!(job instanceof Maintained maintained)) {
                    throw new FreshetException(
                            ErrorCode.HAS_DEPENDENTS,
                            "cannot replace %s, as %s relies on its columns and key; drop that first"
                                    .formatted(old.title(), job.title()));
                }
                result = replanned(maintained, current);
            }
        }
        return result;
    }

    private boolean weakened(String id, Definitions current) {
        if (!(before.require(id) instanceof ViewDefinition was)) {
            return false;
        }
        ViewDefinition now = (ViewDefinition) current.require(id);
        return !now.header().name().equals(was.header().name())
                || (was.appendOnly() && !now.appendOnly())
                || (was.key() != null && (now.key() == null || !was.key().containsAll(now.key())))
                || !now.plan()
                        .schedule()
                        .columns()
                        .keySet()
                        .containsAll(was.plan().schedule().columns().keySet());
    }

    /** Old versions, and what a lookup once found, are only in the state, so a rebuild cannot get them back. */
    private void keepHistoryOf(Maintained rebuilt) {
        boolean remembers = Plan.nodes(rebuilt.plan().root())
                .anyMatch(node -> node instanceof PlanNode.Operation operation
                        && (operation.spec() instanceof LookupJoin
                                || (operation.spec() instanceof Versions
                                        && !operation.operand(0).appendOnly())));
        if (remembers && !mayForget) {
            throw new FreshetException(
                    ErrorCode.HISTORY_LOST,
                    "cannot replace %s, as the temporal join of %s would lose the versions that it has seen; to go on without them, add WITH (backfill = 'available')"
                            .formatted(old.title(), rebuilt.title()));
        }
    }

    private Definitions replanned(Maintained job, Definitions current) {
        keepHistoryOf(job);
        try {
            Call author = call.asAuthorOf(job.header(), job.plan().timeZone(), current);
            Statement statement = author.parse(ScriptStatement.of(job.header().sql()));
            Plan plan = statement instanceof Statement.CreateView view
                    ? author.planner(true).view(view.query())
                    : new SinkCreation(author).replan(statement, (SinkDefinition) job);
            if (!plan.schema().equals(job.plan().schema())) {
                throw new FreshetException(ErrorCode.INVALID_STATEMENT, "its columns would change");
            }
            Maintained result = job.replanned(plan, UUID.randomUUID().toString());
            Set<String> allowed = Sets.union(
                    Set.copyOf(job.inputs()),
                    Set.of(current.find(old.header().schema(), old.header().name())
                            .orElseThrow()
                            .id()));
            if (!allowed.containsAll(result.inputs())) {
                throw new FreshetException(ErrorCode.INVALID_STATEMENT, "its query would now read other relations");
            }
            return current.replacing(result, List.of());
        } catch (FreshetException e) {
            throw new FreshetException(
                    ErrorCode.HAS_DEPENDENTS,
                    "cannot replace %s, as %s could not go on: %s".formatted(old.title(), job.title(), e.getMessage()),
                    e);
        }
    }
}
