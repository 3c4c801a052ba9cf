package io.freshet.sql.bind;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.FixedWindows;
import io.freshet.engine.time.SessionWindows;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Offset;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** Binds TUMBLE, HOP and SESSION, which give a relation's rows with {@code window_start} and {@code window_end}. */
final class TimeWindows {
    private static final long MOST_WINDOWS_A_ROW = 100_000;
    private static final Map<String, String> FORMS = Map.of(
            "tumble", "TUMBLE(relation, time, size [, offset])",
            "hop", "HOP(relation, time, slide, size [, offset])",
            "session", "SESSION(relation, time, gap [, key ...])");

    private final Binding binding;
    private final SqlCall call;
    private final String name;
    private final List<SqlNode> arguments;

    TimeWindows(Binding binding, SqlNode source) {
        this.binding = binding;
        call = ((SqlCall) source).operand(0);
        name = Ascii.toLowerCase(call.getOperator().getName());
        arguments = call.getOperandList();
        int least = name.equals("hop") ? 4 : 3;
        if (arguments.size() < least || (arguments.size() > least + 1 && !name.equals("session"))) {
            throw Errors.invalid(call, "write " + FORMS.get(name));
        }
    }

    static boolean binds(SqlNode source) {
        return source.getKind() == SqlKind.COLLECTION_TABLE
                && ((SqlCall) source).operand(0) instanceof SqlCall function
                && FORMS.containsKey(Ascii.toLowerCase(function.getOperator().getName()));
    }

    SqlNode relation() {
        SqlNode relation = arguments.get(0);
        if (!(relation instanceof SqlIdentifier) && !relation.isA(SqlKind.QUERY)) {
            throw Errors.invalid(
                    relation, "the first argument must be a relation or a query, as in " + FORMS.get(name));
        }
        return relation;
    }

    /** The rows of the relation, whose names this scope has, with their windows. */
    Rows bind(Scope scope) {
        ExpressionBinder expressions = new ExpressionBinder(binding, scope, Ascii.toUpperCase(name));
        Term time = expressions.bind(arguments.get(1));
        if (!List.of(Type.TIMESTAMP, Type.TIMESTAMPTZ, Type.DATE).contains(time.type())) {
            throw Errors.invalid(arguments.get(1), "a window's time must be a timestamp or a date, not " + time.type());
        }
        Type type = time.type().equals(Type.DATE) ? Type.TIMESTAMP : time.type();
        Columns columns = new Columns(scope.node());
        int timeColumn = columns.place(binding.cast(time, type, arguments.get(1)));
        List<Integer> key = name.equals("session")
                ? expressions.bindAll(arguments.subList(3, arguments.size())).stream()
                        .map(part -> columns.place(part.expression()))
                        .toList()
                : List.of();
        OperatorSpec spec = name.equals("session") ? new SessionWindows(length(2, true), type) : fixed(type);
        PlanNode node =
                new PlanNode.Operation(spec, new PlanNode.Operand(columns.node(), key, List.of(timeColumn), true));
        List<Expression> outputs = new ArrayList<>(Lists.transform(scope.entries(), Scope.Entry::value));
        List<Field> fields = new ArrayList<>(Lists.transform(
                scope.entries(), entry -> new Field(entry.name(), entry.value().type())));
        List<Detail> details = new ArrayList<>(Lists.transform(scope.entries(), Scope.Entry::detail));
        outputs.addAll(Steps.columns(node.types())
                .subList(node.types().size() - 2, node.types().size()));
        fields.addAll(spec.addedColumns());
        details.addAll(List.of(Detail.STORED, Detail.STORED));
        return new Rows(Steps.project(node, outputs), new Schema(fields)).detailed(details);
    }

    private FixedWindows fixed(Type type) {
        int sizeAt = name.equals("hop") ? 3 : 2;
        long slide = length(2, true);
        long size = length(sizeAt, true);
        if (size / slide > MOST_WINDOWS_A_ROW) {
            throw Errors.at(
                    call,
                    ErrorCode.LIMIT_EXCEEDED,
                    "a row would be in more windows than the limit of " + MOST_WINDOWS_A_ROW);
        }
        return new FixedWindows(slide, size, arguments.size() > sizeAt + 1 ? length(sizeAt + 1, false) : 0, type);
    }

    private long length(int argument, boolean positive) {
        SqlNode place = arguments.get(argument);
        Term term = new ExpressionBinder(binding, Scope.empty(binding.dialect()), Ascii.toUpperCase(name)).bind(place);
        Optional<Long> micros = Optional.of(term)
                .filter(value -> value.untyped() || value.type().equals(Type.INTERVAL))
                .flatMap(value -> Evaluator.fold(binding.cast(value, Type.INTERVAL, place), binding.zone()))
                .flatMap(Offset::fixedLength);
        if (micros.isEmpty() || (positive && micros.get() <= 0)) {
            throw Errors.invalid(
                    place,
                    "this must be a constant" + (positive ? ", positive" : "") + " interval without months or years");
        }
        return micros.get();
    }
}
