package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.Backoff;
import io.freshet.iceberg.schema.BoundColumn;
import io.freshet.iceberg.schema.SchemaEvolution;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.FeedPlans;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.NewColumns;
import io.freshet.runtime.definition.PlainView;
import io.freshet.runtime.definition.Queued;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.SqlFunction;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.Selection;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.rewrite.ColumnChanges;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * ADD COLUMN and DROP COLUMN. A new column comes last. The plans that read the relation are fitted to it and not made anew,
 * so their state holds.
 */
final class ColumnChange {
    private static final int COMMIT_ATTEMPTS = 10;

    private final Alteration alteration;
    private final Call call;
    private final Definition.Relation target;
    private final Schema columns;

    ColumnChange(Alteration alteration) {
        this.alteration = alteration;
        call = alteration.call();
        target = (Definition.Relation) alteration.target();
        columns = target.columns();
        if (target instanceof SourceDefinition source && source.form() == SourceDefinition.Form.LOG) {
            throw alteration.refusal(
                    ErrorCode.INVALID_STATEMENT, "it has no columns of its own; alter a table that is created from it");
        }
    }

    void add(Statement.AddColumn statement) {
        Field column = statement.column();
        if (columns.names().stream().anyMatch(column.name()::equalsIgnoreCase)) {
            skip(statement.ifNotExists(), ErrorCode.ALREADY_EXISTS, "column \"" + column.name() + "\" already exists");
            return;
        }
        if (Limit.COLUMNS.isExceededBy(columns.size() + 1)) {
            throw Limit.COLUMNS.refusal(new SqlParserPos(1, 1));
        }
        Schema wider = appended(columns, column);
        Definition.Header header = alteration.header(target.header().options(), text -> text.withColumn(column));
        Definition changed = target instanceof ViewDefinition table
                ? fedWith(table, column).named(header, table.place())
                : withColumns(header, wider, same -> same);
        boolean filled = target instanceof Definition.Located located && reachTable(located, column, wider);
        Definitions before = call.names().definitions();
        Definitions after = alteration.redefine(changed, current -> {
            Definitions widened = NewColumns.reachSinks(current, target.id(), column);
            return filled ? readingAnew(current, widened) : widened;
        });
        List<String> restarted = new ArrayList<>(target instanceof ViewDefinition ? List.of(target.id()) : List.of());
        for (SinkDefinition sink : NewColumns.sinksOfAllColumns(after, target.id())) {
            if (before.all().contains(sink)) {
                call.notice(sink.title()
                        + " keeps its columns, as its query cannot take another; create it again to add the new one");
            } else {
                restarted.add(sink.id());
            }
        }
        alteration.await(restarted.isEmpty() ? Goal.Aim.RECORD : Goal.Aim.CATCH_UP, restarted);
    }

    /** Makes sure that the relation's Iceberg table has the column, and says whether its rows may have values in it already. */
    private boolean reachTable(Definition.Located relation, Field column, Schema wider) {
        Table table = call.deployment().tables().load(relation);
        if (relation instanceof IcebergSource) {
            IcebergSources.checkSelect(call, relation.place(), Set.of(column.name()));
            BoundColumn.bind(Schema.of(column), table);
            return true;
        }
        if (relation instanceof ViewDefinition) {
            // A DROP COLUMN that was cut short has left it there.
            deleteFrom(table, column.name());
        }
        return SchemaEvolution.addMissing(wider, table, relation.place().toString())
                .isEmpty();
    }

    /** A sink must take a row away as it read it. So it starts again, and writes the difference, unless it only appends. */
    private static Definitions readingAnew(Definitions before, Definitions widened) {
        Definitions result = widened;
        for (SinkDefinition sink : widened.ofType(SinkDefinition.class)) {
            if (!before.all().contains(sink) && !sink.appends()) {
                result = result.replacing(
                        sink.replanned(sink.plan(), UUID.randomUUID().toString()), List.of());
            }
        }
        return result;
    }

    private ViewDefinition fedWith(ViewDefinition table, Field column) {
        Capture capture = table.capture().orElse(null);
        if (capture == null) {
            return fedBy(table, appended(table.ownSource().orElseThrow().spec().schema(), column));
        }
        // The upstream rows have values in the column already, so they are copied again.
        try (LogSource log = (LogSource) call.deployment()
                .connectors()
                .open(((SourceDefinition) call.names().byId(table.inputs().get(0))).spec())) {
            UpstreamColumn upstream = Captures.requireFit(Captures.lookUpAgain(log, capture), column);
            return table.capturing(capture.adding(upstream, column.type())
                    .withId(UUID.randomUUID().toString()));
        }
    }

    private ViewDefinition fedBy(ViewDefinition table, Schema read) {
        SourceDefinition source = table.ownSource().orElseThrow();
        SourceDefinition changed = source.withSpec(checked(source.spec().withSchema(read)));
        Plan plan = ColumnChanges.keeping(FeedPlans.of(changed), column -> !column.isDropped());
        return table.replanned(plan, table.revision())
                .withFeed(requireNonNull(table.feed()).withSource(changed));
    }

    private SourceSpec checked(SourceSpec spec) {
        call.deployment().connectors().open(spec).close();
        return spec;
    }

    /** The target with other columns, in which those that it had have moved as given. */
    private Definition withColumns(Definition.Header header, Schema changed, IntUnaryOperator moved) {
        Watermark old = target.watermark();
        Watermark watermark = old == null
                ? null
                : new Watermark(moved.applyAsInt(old.column()), old.delay(), old.idleMillis(), old.maxSkewMicros());
        if (target instanceof SourceDefinition source) {
            return new SourceDefinition(
                    header, checked(source.spec().withSchema(changed)), source.start(), watermark, source.form());
        }
        if (target instanceof IcebergSource source) {
            return new IcebergSource(header, changed, source.place(), source.connectionId(), watermark);
        }
        TableDefinition table = (TableDefinition) target;
        List<Integer> key = table.key() == null
                ? null
                : table.key().stream().map(moved::applyAsInt).toList();
        return new TableDefinition(
                header,
                changed,
                key,
                table.place(),
                table.icebergEngine(),
                table.connectionId(),
                table.commitSeconds(),
                watermark,
                table.appendOnly());
    }

    void drop(Statement.DropColumn statement) {
        String name = statement.column();
        int position = columns.indexOf(name);
        if (position < 0) {
            skip(
                    statement.ifExists(),
                    ErrorCode.NOT_FOUND,
                    "column \"" + name + "\" does not exist" + Spelling.hint(name, columns.names()));
            return;
        }
        Schema narrower = columns.select(IntStream.range(0, columns.size())
                .filter(column -> column != position)
                .boxed()
                .toList());
        Definition.Header header = alteration.header(target.header().options(), text -> text.withoutColumn(name));
        if (target instanceof ViewDefinition) {
            call.maintenance().requireMaintainer();
        }
        Table stored = target instanceof Definition.Stored table
                ? call.deployment().tables().load(table)
                : null;
        checkOwnUses(position, stored);
        Definition changed = target instanceof ViewDefinition table
                ? fedWithout(table, name).named(header, table.place())
                : withColumns(header, narrower, column -> column > position ? column - 1 : column);
        Definitions before = call.names().definitions();
        checkTexts(refitted(before.replacing(changed, List.of()), position), name);
        if (stored != null && target instanceof TableDefinition) {
            deleteFrom(stored, name);
        }
        alteration.redefine(changed, current -> refitted(current, position));
        if (stored != null && target instanceof ViewDefinition) {
            // The table's writer must have let go of the column first.
            alteration.await(Goal.Aim.RECORD, List.of());
            deleteFrom(stored, name);
            alteration.await(Goal.Aim.CATCH_UP, List.of(target.id()));
        } else {
            alteration.await(Goal.Aim.RECORD, List.of());
        }
    }

    private ViewDefinition fedWithout(ViewDefinition table, String name) {
        if (table.capture().isPresent()) {
            return table.capturing(table.capture().get().dropping(name));
        }
        Schema read = table.ownSource().orElseThrow().spec().schema();
        return fedBy(
                table,
                new Schema(Lists.transform(
                        read.fields(),
                        field -> field.name().equals(name) ? field.droppedAt(read.indexOf(name)) : field)));
    }

    private void checkOwnUses(int position, @Nullable Table stored) {
        String name = columns.field(position).name();
        Watermark watermark = target.watermark();
        Set<Integer> times = target instanceof ViewDefinition table
                ? table.plan().schedule().columns().keySet()
                : watermark == null ? Set.of() : Set.of(watermark.column());
        List<Integer> key = Objects.requireNonNullElse(target.key(), List.of());
        if (columns.size() == 1) {
            throw inUse(name, "is its only column");
        }
        if (key.contains(position) || times.contains(position)) {
            throw inUse(name, "is in its " + (key.contains(position) ? "primary key" : "watermark"));
        }
        if (target instanceof ViewDefinition && times.stream().anyMatch(time -> time > position)) {
            throw inUse(name, "comes before the column of its watermark, which cannot move");
        }
        Types.NestedField field =
                stored == null ? null : stored.schema().asStruct().field(name);
        if (stored != null
                && field != null
                && (stored.specs().values().stream()
                                .anyMatch(spec -> !spec.getFieldsBySourceId(field.fieldId())
                                        .isEmpty())
                        || stored.sortOrder().fields().stream().anyMatch(part -> part.sourceId() == field.fieldId()))) {
            throw inUse(name, "partitions or sorts its table");
        }
    }

    /** The definitions with the plans that read the target fitted to its loss of a column, which none of them may use. */
    private Definitions refitted(Definitions definitions, int position) {
        String name = columns.field(position).name();
        for (Definition.Computed writer : definitions.sinksInto(target.id())) {
            if (target instanceof TableDefinition && writer.plan().schema().indexOf(name) >= 0) {
                throw inUse(name, "is written by " + writer.title() + "; drop that first");
            }
        }
        Definitions result = definitions;
        for (Definition.Computed job : definitions.ofType(Definition.Computed.class)) {
            List<Integer> read = Dataflow.columnsRead(List.of(job.plan())).get(target.id());
            if (read != null && read.contains(position)) {
                throw inUse(name, "is read by " + job.title() + "; drop or replace that first");
            }
            if (read != null) {
                result = result.replacing(
                        withPlan(job, ColumnChanges.without(job.plan(), target.id(), position)), List.of());
            }
        }
        return result;
    }

    private static Definition withPlan(Definition.Computed job, Plan plan) {
        return job instanceof Queued queued
                ? queued.withPlan(plan)
                : ((Definition.Maintained) job).replanned(plan, job.revision());
    }

    /** Plain views and functions are kept as text, so they are planned once to see that they do without the column. */
    private void checkTexts(Definitions after, String name) {
        for (Definition dependent : after.dependents(target.id())) {
            if (dependent instanceof Definition.Expanded text && !survives(text, after)) {
                throw inUse(name, "is used by " + dependent.title() + "; drop that first");
            }
        }
    }

    private boolean survives(Definition.Expanded text, Definitions after) {
        try {
            if (text instanceof SqlFunction function) {
                call.asAuthorOf(text.header(), text.timeZone(), after)
                        .planner(false)
                        .check(new StoredFunction(function.stored(), function.parameters(), function.result()));
                return true;
            }
            // A * may stand for more columns than the view has, which are those that were added after it.
            List<String> own = ((PlainView) text).columns().names();
            List<String> before = resultOf(text, call.names().definitions());
            List<String> left = resultOf(text, after);
            return left.equals(before) || (before.containsAll(own) && left.containsAll(own));
        } catch (FreshetException e) {
            return false;
        }
    }

    private List<String> resultOf(Definition.Expanded view, Definitions definitions) {
        Call author = call.asAuthorOf(view.header(), view.timeZone(), definitions);
        Selection selection = author.planner(false)
                .select(((Statement.Select) author.parse(ScriptStatement.of(view.text()))).query());
        return selection.plan().schema().names().subList(0, selection.visibleColumns());
    }

    private void deleteFrom(Table table, String name) {
        for (int attempt = 1; ; attempt++) {
            table.refresh();
            try {
                if (table.schema().asStruct().field(name) != null) {
                    table.updateSchema().deleteColumn(name).commit();
                }
                return;
            } catch (CommitFailedException e) {
                if (attempt == COMMIT_ATTEMPTS) {
                    throw alteration.refusal(ErrorCode.CONFLICT, "other writers keep changing its table; try again");
                }
                Backoff.pause(attempt);
            }
        }
    }

    private void skip(boolean allowed, ErrorCode code, String reason) {
        if (!allowed) {
            throw alteration.refusal(code, reason);
        }
        call.notice(reason + ", so nothing was altered");
    }

    private FreshetException inUse(String column, String use) {
        return alteration.refusal(ErrorCode.HAS_DEPENDENTS, "column \"" + column + "\" " + use);
    }

    private static Schema appended(Schema schema, Field column) {
        return new Schema(ImmutableList.<Field>builder()
                .addAll(schema.fields())
                .add(column)
                .build());
    }
}
