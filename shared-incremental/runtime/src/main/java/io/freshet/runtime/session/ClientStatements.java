package io.freshet.runtime.session;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.Access;
import io.freshet.runtime.Answer;
import io.freshet.runtime.ClientSession;
import io.freshet.runtime.Description;
import io.freshet.runtime.HostRelations;
import io.freshet.runtime.Parameter;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.query.FixedInput;
import io.freshet.runtime.query.IndexedRows;
import io.freshet.runtime.query.RowPlan;
import io.freshet.runtime.query.Slots;
import io.freshet.sql.QueryContext;
import io.freshet.sql.QueryPlanner;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.Selection;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.Tokens;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs and describes the statements of one {@link ClientSession}.
 *
 * <p>A query that filters one view by key is planned once for all the values that it compares. From then on it costs the
 * reading of its tokens and one probe of a recent moment of the view.
 */
public final class ClientStatements {
    private static final int SHAPES_KEPT = 256;
    private static final int LONGEST_LOOKUP = 8192;

    private final RecentViews recent;
    private final Cache<Shape, Optional<Lookup>> lookups = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(SHAPES_KEPT)
            .build();
    private Definitions definitions = Definitions.NONE;
    /** When another kind of query last ended. A lookup must show no earlier moment than that did. */
    private long readNanos = Long.MIN_VALUE;

    private record Shape(String text, List<@Nullable Type> types, ZoneId zone, String schema) {}

    private record Lookup(ViewDefinition view, RowPlan plan, Schema columns) {}

    public ClientStatements(RecentViews recent) {
        this.recent = recent;
    }

    public Answer execute(Call call, List<Parameter> parameters, @Nullable HostRelations added) {
        Optional<Answer> found = added == null
                ? BatchLimit.within(call.settings().queryBytes(), () -> lookUp(call, parameters))
                : Optional.empty();
        if (found.isPresent()) {
            return found.get();
        }
        Tokens tokens = Spelled.withValues(call.text(), parameters);
        try {
            String text = tokens.text();
            Statement statement = parse(call, text);
            if (statement instanceof Statement.Select select) {
                return select(call, select, added);
            }
            // A definition is read again from its text, which must have the values.
            call.showAs(text);
            try {
                return Answer.of(Statements.run(statement, call));
            } finally {
                recent.changed();
            }
        } catch (FreshetException e) {
            throw tokens.relocate(e);
        }
    }

    private Answer select(Call call, Statement.Select select, @Nullable HostRelations added) {
        Selection selection = planner(call, added, false).select(select.query());
        Map<String, FixedInput> given = new HashMap<>();
        for (PlanNode.Scan scan : selection.plan().scans()) {
            Optional<Delta> rows = added == null ? Optional.empty() : added.rows(scan.relationId());
            if (rows.isPresent()) {
                given.put(scan.relationId(), FixedInput.of(List.of(rows.get())));
            } else {
                call.authorized(new Plan(scan, Schema.of(), false, null, "UTC"));
            }
        }
        Answer answer = new Queries(call, recent.files()).answer(selection, given);
        if (selection.plan().scans().size() > given.size()) {
            readNanos = System.nanoTime();
        }
        return answer;
    }

    @SuppressWarnings("ReferenceEquality") // Definitions are replaced whenever they change.
    private Optional<Answer> lookUp(Call call, List<Parameter> given) {
        List<Parameter> parameters = new ArrayList<>(given);
        Optional<String> text =
                call.text().length() > LONGEST_LOOKUP ? Optional.empty() : Spelled.generalize(call.text(), parameters);
        if (text.isEmpty()) {
            return Optional.empty();
        }
        Definitions latest = call.deployment().control().latest().definitions();
        if (latest != definitions) {
            lookups.invalidateAll();
            definitions = latest;
        }
        List<@Nullable Type> types = new ArrayList<>();
        List<@Nullable String> values = new ArrayList<>();
        for (Parameter parameter : parameters) {
            types.add(parameter.type());
            values.add(parameter.text());
        }
        Shape shape = new Shape(
                text.get(),
                types,
                call.settings().timeZone(),
                call.settings().context().schema());
        Optional<Lookup> lookup = lookups.asMap().computeIfAbsent(shape, unused -> plan(call, shape));
        if (lookup.isEmpty()) {
            return Optional.empty();
        }
        try {
            IndexedRows rows = recent.read(lookup.get().view(), readNanos, call);
            return lookup.get()
                    .plan()
                    .lookUp(rows, values, call.deployment().nowMillis() * 1000)
                    .map(found ->
                            Answer.of(call.rows(Answer.SELECT, lookup.get().columns(), found)));
        } catch (FreshetException e) {
            // Run as it is written, it fails with a position, or finds files that have replaced the ones that are gone.
            call.checkCancelled();
            lookups.invalidate(shape);
            return Optional.empty();
        }
    }

    private static Optional<Lookup> plan(Call call, Shape shape) {
        try {
            Statement statement =
                    parse(call, Spelled.withTypes(shape.text(), shape.types()).text());
            Selection selection = planner(call, null, true).select(((Statement.Select) statement).query());
            Optional<RowPlan> plan = RowPlan.of(selection).filter(rows -> rows.isLookup(shape.types()));
            if (plan.isPresent()
                    && call.names().definitions().byId(plan.get().relationId()).orElse(null)
                            instanceof ViewDefinition view) {
                call.authorized(selection.plan());
                return Optional.of(new Lookup(view, plan.get(), Queries.columnsOf(selection)));
            }
            return Optional.empty();
        } catch (FreshetException e) {
            // It is wrong, or needs a literal where it now has a parameter.
            return Optional.empty();
        }
    }

    public Description describe(Call call, List<@Nullable Type> declared, @Nullable HostRelations added) {
        List<@Nullable Type> types = Spelled.declaredTypes(call.text(), declared);
        Tokens tokens = types.isEmpty() ? new Tokens(call.text()) : Spelled.withTypes(call.text(), types);
        List<Plan> plans = new ArrayList<>();
        Schema columns;
        try {
            columns = columns(call, parse(call, tokens.text()), planner(call, added, !types.isEmpty()), plans);
        } catch (FreshetException e) {
            if (types.isEmpty() || e.code() == ErrorCode.SYNTAX) {
                throw tokens.relocate(e);
            }
            // Some functions need their arguments' values.
            List<Parameter> samples = new ArrayList<>();
            types.forEach(type -> samples.add(new Parameter(type, type != null && type.isInteger() ? "1" : null)));
            Tokens sampled = Spelled.withValues(call.text(), samples);
            try {
                columns = columns(call, parse(call, sampled.text()), planner(call, added, false), plans);
            } catch (FreshetException again) {
                throw sampled.relocate(again);
            }
        }
        List<Slots> slots = plans.stream().map(Slots::of).toList();
        List<Type> resolved = new ArrayList<>();
        for (Type type : types) {
            int index = resolved.size();
            resolved.add(
                    type != null
                            ? type
                            : slots.stream()
                                    .flatMap(found -> found.typeOf(index).stream())
                                    .findFirst()
                                    .orElse(Type.VARCHAR));
        }
        return new Description(resolved, columns);
    }

    /** A statement's columns. Its plans are added to the list. */
    private static Schema columns(Call call, Statement statement, QueryPlanner planner, List<Plan> plans) {
        if (statement instanceof Statement.Select select) {
            Selection selection = planner.select(select.query());
            plans.add(selection.plan());
            return Queries.columnsOf(selection);
        }
        if (statement instanceof Statement.Returning returning) {
            columns(call, returning.change(), planner, plans);
            return columns(call, new Statement.Select(returning.query()), planner, plans);
        }
        if (statement instanceof Statement.Insert insert) {
            plans.add(planner.insert(insert, table(call, insert.table())).plan());
        } else if (statement instanceof Statement.Update update) {
            plans.add(planner.update(update, table(call, update.table())));
        } else if (statement instanceof Statement.Delete delete) {
            plans.add(planner.delete(delete, table(call, delete.table())));
        }
        Tokens tokens = new Tokens(call.text());
        if (tokens.at(0, "fetch")) {
            return Statements.run(parse(call, withoutRows(tokens)), call).schema();
        }
        return Stream.of("show", "describe", "desc", "explain").anyMatch(verb -> tokens.at(0, verb))
                ? Statements.run(statement, call).schema()
                : Schema.of();
    }

    /** A FETCH of no rows from the same cursor. */
    private static String withoutRows(Tokens fetch) {
        int from = IntStream.range(1, fetch.size())
                .filter(index -> fetch.at(index, "from") || fetch.at(index, "in"))
                .findFirst()
                .orElse(0);
        fetch.replace(0, from + 1, "FETCH 0 FROM");
        return fetch.text();
    }

    private static RelationInfo table(Call call, Name name) {
        return call.relations(false)
                .byId(call.names()
                        .require(name, ObjectKind.TABLE, Access.Action.SHOW)
                        .id());
    }

    private static Statement parse(Call call, String text) {
        return call.parse(new ScriptStatement(text, 1, 1));
    }

    private static QueryPlanner planner(Call call, @Nullable HostRelations added, boolean leavesParameters) {
        SessionContext context = call.settings().context();
        return new QueryPlanner(
                new ClientRelations(added == null ? Relations.NONE : added, call.relations(false), leavesParameters),
                new QueryContext(
                        context.dialect(),
                        context.catalog(),
                        context.schema(),
                        call.settings().timeZone(),
                        context.catalogNames(),
                        null));
    }
}
