package io.freshet.engine.expand;

import io.freshet.engine.data.Deltas;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * UNNEST and generate_series. Each row is repeated for the longest of its functions' results, and the shorter ones are
 * padded with NULLs.
 *
 * <p>The one operand is passed on and has no key. Its arguments are those of each function in turn. <b>The argument
 * columns come out as NULL</b>, so that an array is not copied for each of its elements: project a copy for each.
 *
 * @param ordinality whether a BIGINT that counts from 1 follows the functions' columns
 * @param outer whether a row with no results stays once, with NULL in every added column
 */
public record SetReturning(List<SetFunction> functions, boolean ordinality, boolean outer) implements OperatorSpec {
    @Override
    public List<Field> addedColumns() {
        List<Field> columns = new ArrayList<>();
        functions.forEach(function -> columns.addAll(function.columns()));
        if (ordinality) {
            columns.add(new Field("ordinality", Type.BIGINT));
        }
        return columns;
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        List<Integer> arguments = node.operand(0).arguments();
        return (step, inputs) ->
                Deltas.flatMap(inputs.get(0), delta -> new GeneratedRows(this, arguments, delta, zone, step));
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return node.operand(0).appendOnly();
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        BitSet own = known.get(0, node.operand(0).input().types().size());
        node.operand(0).arguments().forEach(own::clear);
        return ordinality && known.get(node.types().size() - 1) && inputs.test(0, own);
    }

    @Override
    public String title(List<List<String>> arguments) {
        List<String> calls = new ArrayList<>();
        int next = 0;
        for (SetFunction function : functions) {
            List<String> own = arguments.get(0).subList(next, next + function.argumentCount());
            next += own.size();
            calls.add((function.form() == SetFunction.Form.SERIES ? "generate_series(" : "unnest(")
                    + String.join(", ", own) + ")");
        }
        return (outer ? "Outer rows of " : "Rows of ")
                + String.join(", ", calls)
                + (ordinality ? " with ordinality" : "");
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
