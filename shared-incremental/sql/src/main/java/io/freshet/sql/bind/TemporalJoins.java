package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.AsOfJoin;
import io.freshet.engine.time.LastArrival;
import io.freshet.engine.time.LookupJoin;
import io.freshet.engine.time.Versions;
import io.freshet.engine.type.Type;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Comparison;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSnapshot;

/** Binds ASOF JOIN, and a join with a relation FOR SYSTEM_TIME AS OF a time or PROCTIME(). */
final class TemporalJoins {
    private final Binding binding;
    private final SqlJoin join;
    private final Scope left;
    private final Scope right;
    private final int width;
    private final List<Scope.Entry> entries;
    private final Columns leftColumns;
    private final Columns rightColumns;
    private final List<Integer> leftKey = new ArrayList<>();
    private final List<Integer> rightKey = new ArrayList<>();
    private final List<Expression> others = new ArrayList<>();

    TemporalJoins(Binding binding, SqlJoin join, Scope left, Scope right) {
        this.binding = binding;
        this.join = join;
        this.left = left;
        this.right = right;
        width = left.node().types().size();
        entries = Stream.concat(
                        left.entries().stream(), right.entries().stream().map(entry -> entry.shifted(width)))
                .toList();
        leftColumns = new Columns(left.node());
        rightColumns = new Columns(right.node());
    }

    static boolean binds(SqlJoin join) {
        return join.getJoinType() == JoinType.ASOF
                || join.getJoinType() == JoinType.LEFT_ASOF
                || unaliased(join.getRight()) instanceof SqlSnapshot;
    }

    private static SqlNode unaliased(SqlNode item) {
        return item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(0) : item;
    }

    /** The right item as if it named no time. */
    static SqlNode plainRight(SqlJoin join) {
        SqlNode item = join.getRight();
        if (!(unaliased(item) instanceof SqlSnapshot snapshot)) {
            return item;
        }
        if (item.getKind() != SqlKind.AS) {
            return snapshot.getTableRef();
        }
        List<SqlNode> parts = new ArrayList<>(((SqlCall) item).getOperandList());
        parts.set(0, snapshot.getTableRef());
        return ((SqlCall) item).getOperator().createCall(item.getParserPosition(), parts);
    }

    Scope bind() {
        SqlNode on = join.getCondition();
        if (on == null
                || on instanceof SqlNodeList
                || join.getJoinType() == JoinType.RIGHT
                || join.getJoinType() == JoinType.FULL) {
            throw Errors.invalid(join, "a temporal or ASOF join must be an inner or left join with ON");
        }
        Scope pairs =
                new Scope(binding.dialect(), Steps.join(left.node(), right.node(), JoinType.INNER, null), entries);
        Expression condition = new ExpressionBinder(binding, pairs, "ON").condition(on);
        if (binding.placeholders().occurIn(condition)) {
            throw Errors.unsupported(on, "a subquery or a set-returning function in the ON of a temporal or ASOF join");
        }
        Expressions.conjuncts(condition).forEach(this::sort);
        if (!(unaliased(join.getRight()) instanceof SqlSnapshot snapshot)) {
            return scope(asOf(on));
        }
        boolean lookup = snapshot.getPeriod() instanceof SqlCall call
                && call.getOperator().getName().equalsIgnoreCase("proctime");
        return scope(lookup ? lookup() : versioned(snapshot));
    }

    private Scope scope(PlanNode node) {
        return new Scope(binding.dialect(), node, entries);
    }

    private boolean keepsLeft() {
        return join.getJoinType() == JoinType.LEFT || join.getJoinType() == JoinType.LEFT_ASOF;
    }

    /** A comparison of a left value with a right one, in that order, whose right operand is over the right input alone. */
    private Optional<Comparison> across(Expression conjunct) {
        return Comparison.of(conjunct).stream()
                .flatMap(comparison -> Stream.of(comparison, comparison.mirrored()))
                .filter(comparison ->
                        isOver(comparison.left(), 0, width) && isOver(comparison.right(), width, Integer.MAX_VALUE))
                .map(comparison -> new Comparison(
                        comparison.left(), comparison.operator(), Expressions.shift(comparison.right(), -width)))
                .findFirst();
    }

    private static boolean isOver(Expression value, int from, int to) {
        return !Expressions.columns(value).isEmpty() && Expressions.readsOnly(value, from, to);
    }

    private void sort(Expression conjunct) {
        across(conjunct)
                .filter(comparison -> comparison.operator().equals("="))
                .ifPresentOrElse(
                        equality -> {
                            leftKey.add(leftColumns.place(equality.left()));
                            rightKey.add(rightColumns.place(equality.right()));
                        },
                        () -> others.add(conjunct));
    }

    private PlanNode asOf(SqlNode on) {
        Comparison nearest = (others.size() == 1 ? across(others.get(0)) : Optional.<Comparison>empty())
                .orElseThrow(() -> Errors.invalid(
                        on, "ASOF JOIN takes equalities and exactly one inequality, each between its two sides"));
        List<Integer> order = new ArrayList<>(List.of(rightColumns.place(nearest.right())));
        order.addAll(
                Objects.requireNonNullElse(relation().map(RelationInfo::key).orElse(null), List.of()));
        int time = leftColumns.place(nearest.left());
        return joined(
                new AsOfJoin(
                        nearest.operator().startsWith("<"), !nearest.operator().endsWith("="), keepsLeft()),
                List.of(time),
                rightColumns.node(),
                order);
    }

    private Optional<RelationInfo> relation() {
        return right.node() instanceof PlanNode.Scan scan ? Optional.of(binding.relation(scan)) : Optional.empty();
    }

    private PlanNode lookup() {
        Expression condition =
                Objects.requireNonNullElse(Expressions.and(others), new Expression.Literal("true", Type.BOOLEAN));
        List<Integer> used = Expressions.columns(condition).stream().boxed().toList();
        return joined(
                new LookupJoin(Expressions.renumber(condition, used::indexOf), keepsLeft()),
                used.stream().filter(column -> column < width).toList(),
                rightColumns.node(),
                used.stream()
                        .filter(column -> column >= width)
                        .map(column -> column - width)
                        .toList());
    }

    private PlanNode versioned(SqlSnapshot snapshot) {
        SqlNode period = snapshot.getPeriod();
        Term asked = new ExpressionBinder(binding, left, "FOR SYSTEM_TIME AS OF").bind(period);
        if (Expressions.columns(asked.expression()).isEmpty()) {
            throw Errors.invalid(period, "FOR SYSTEM_TIME AS OF takes a time from the left of the join, or PROCTIME()");
        }
        Term version = versionTime(snapshot).term();
        Type type = binding.commonType(List.of(asked, version), "FOR SYSTEM_TIME AS OF:", period);
        int time = leftColumns.place(binding.cast(asked, type, period));
        int versionColumn = rightColumns.place(binding.cast(version, type, period));
        PlanNode versions = rightColumns.node();
        List<Integer> key = relation().map(RelationInfo::key).orElse(null);
        if (key != null) {
            versions = new PlanNode.Operation(new Versions(), new PlanNode.Operand(versions, key, List.of(), true));
        }
        List<Integer> moment =
                Stream.concat(Stream.of(versionColumn), rightKey.stream()).toList();
        versions = new PlanNode.Operation(new LastArrival(), new PlanNode.Operand(versions, moment, List.of(), true));
        return restricted(
                joined(new AsOfJoin(false, false, keepsLeft()), List.of(time), versions, List.of(versionColumn)));
    }

    private Scope.Entry versionTime(SqlSnapshot snapshot) {
        String name = snapshot.getTableRef() instanceof SqlIdentifier identifier
                ? String.join(".", identifier.names)
                : "the relation";
        List<Integer> watermarked = relation().map(RelationInfo::timeColumns).orElse(List.of());
        if (watermarked.size() == 1) {
            return right.entries().get(watermarked.get(0));
        }
        List<Scope.Entry> timestamps = right.entries().stream()
                .filter(entry -> List.of(Type.TIMESTAMP, Type.TIMESTAMPTZ)
                        .contains(entry.value().type()))
                .toList();
        if (timestamps.size() != 1) {
            throw Errors.invalid(
                    snapshot,
                    "\"%s\" has %d timestamp columns and no WATERMARK, so the time of a version is unknown; declare a WATERMARK, or use ASOF JOIN"
                            .formatted(name, timestamps.size()));
        }
        binding.notice("\"%s\" has no WATERMARK, so \"%s\" is taken as the time of a version, and all versions are kept"
                .formatted(name, timestamps.get(0).name()));
        return timestamps.get(0);
    }

    /** The rest of ON does not choose the version: if the one that was valid fails it, there is no match. */
    private PlanNode restricted(PlanNode node) {
        Expression condition = Expressions.and(others);
        if (condition == null) {
            return node;
        }
        if (!keepsLeft()) {
            return new PlanNode.Filter(node, condition);
        }
        List<Expression> columns = Steps.columns(node.types());
        return Steps.project(
                node,
                IntStream.range(0, columns.size())
                        .mapToObj(index -> {
                            Expression column = columns.get(index);
                            return index < width
                                    ? column
                                    : new Expression.Call(
                                            "case",
                                            List.of(condition, column, new Expression.Literal(null, column.type())),
                                            column.type());
                        })
                        .toList());
    }

    /** The operation, with just the columns of the two sides. */
    private PlanNode joined(
            OperatorSpec spec, List<Integer> leftArguments, PlanNode rightNode, List<Integer> rightArguments) {
        PlanNode leftNode = leftColumns.node();
        PlanNode node = new PlanNode.Operation(
                spec,
                new PlanNode.Operand(leftNode, List.copyOf(leftKey), leftArguments, true),
                new PlanNode.Operand(rightNode, List.copyOf(rightKey), List.copyOf(rightArguments), true));
        List<Expression> columns = Steps.columns(node.types());
        int start = leftNode.types().size();
        return Steps.project(
                node,
                Stream.concat(
                                columns.subList(0, width).stream(),
                                columns
                                        .subList(
                                                start,
                                                start + right.node().types().size())
                                        .stream())
                        .toList());
    }
}
