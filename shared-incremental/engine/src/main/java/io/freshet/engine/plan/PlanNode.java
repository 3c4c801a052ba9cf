package io.freshet.engine.plan;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One operator of a plan. It turns changes of its inputs into changes of its result. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "node")
public sealed interface PlanNode extends Serializable {
    List<PlanNode> inputs();

    List<Type> types();

    /** What this operator computes on its rows. */
    default List<Expression> expressions() {
        return List.of();
    }

    /** An operator that heads a stage. Its id is unique in the plan, and names its state. */
    sealed interface Stateful extends PlanNode {
        int id();

        /** The columns that an input is partitioned by. With none, one partition gets all of it. */
        List<Integer> partitionKey(int input);
    }

    /** Any further operator. Its result has the columns of the operands that are passed on, and then those that it adds. */
    record Operation(int id, List<Operand> operands, OperatorSpec spec) implements Stateful {
        public Operation(OperatorSpec spec, Operand... operands) {
            this(0, List.of(operands), spec);
        }

        @Override
        public List<PlanNode> inputs() {
            return operands.stream().map(Operand::input).toList();
        }

        @Override
        public List<Type> types() {
            return Stream.concat(
                            operands.stream()
                                    .filter(Operand::passed)
                                    .flatMap(operand -> operand.input().types().stream()),
                            spec.addedColumns().stream().map(Field::type))
                    .toList();
        }

        @Override
        public List<Integer> partitionKey(int input) {
            return operands.get(input).key();
        }

        @Override
        public List<Expression> expressions() {
            return spec.expressions();
        }

        public Operand operand(int index) {
            return operands.get(index);
        }
    }

    /**
     * One input of an {@link Operation}.
     *
     * @param key the columns that it is partitioned by
     * @param arguments the other columns that the operator looks at, in an order that its spec defines
     * @param passed whether its columns are in the result
     * @param appendOnly set by the optimizer
     */
    record Operand(PlanNode input, List<Integer> key, List<Integer> arguments, boolean passed, boolean appendOnly)
            implements Serializable {
        public Operand(PlanNode input, List<Integer> key, List<Integer> arguments, boolean passed) {
            this(input, key, arguments, passed, false);
        }

        public Operand over(PlanNode newInput) {
            return new Operand(newInput, key, arguments, passed, appendOnly);
        }

        public List<Type> keyTypes() {
            return key.stream().map(input.types()::get).toList();
        }

        public List<Type> argumentTypes() {
            return arguments.stream().map(input.types()::get).toList();
        }
    }

    /** Some columns of a source, table or view, which is named by its permanent id. */
    record Scan(String relationId, List<Integer> columns, List<Type> types) implements PlanNode {
        @Override
        public List<PlanNode> inputs() {
            return List.of();
        }
    }

    /** Constant rows, which appear in the first step. */
    record Values(List<List<Expression.Literal>> rows, List<Type> types) implements PlanNode {
        @Override
        public List<PlanNode> inputs() {
            return List.of();
        }
    }

    record Filter(PlanNode input, Expression condition) implements PlanNode {
        @Override
        public List<Expression> expressions() {
            return List.of(condition);
        }

        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return input.types();
        }
    }

    record Project(PlanNode input, List<Expression> expressions) implements PlanNode {
        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return expressions.stream().map(Expression::type).toList();
        }
    }

    /** UNION ALL of inputs that have the same types. */
    record Union(List<PlanNode> inputs) implements PlanNode {
        @Override
        public List<Type> types() {
            return inputs.get(0).types();
        }
    }

    /**
     * Joins any number of inputs on one key, whose types are the same on all sides. An empty key makes a cross join.
     *
     * <p>For each key, the result is the product of the sides' rows, in which an optional side with no row stands as one
     * row of NULLs, and at least one side has a row. A key that holds a NULL matches nothing. So a left join has an
     * optional right side, and a full join has only optional sides.
     *
     * @param condition what a pair must also meet in order to match, over both sides' columns; only with two sides
     * @param outputs the result's columns, as positions among the columns of all sides
     */
    record Join(int id, List<JoinSide> sides, @Nullable Expression condition, List<Integer> outputs)
            implements Stateful {
        @Override
        public List<Expression> expressions() {
            return condition == null ? List.of() : List.of(condition);
        }

        @Override
        public List<PlanNode> inputs() {
            return sides.stream().map(JoinSide::input).toList();
        }

        @Override
        public List<Type> types() {
            List<Type> all = sides.stream()
                    .flatMap(side -> side.input().types().stream())
                    .toList();
            return outputs.stream().map(all::get).toList();
        }

        @Override
        public List<Integer> partitionKey(int input) {
            return sides.get(input).key();
        }
    }

    /** One input of a {@link Join}. */
    record JoinSide(PlanNode input, List<Integer> key, boolean optional, boolean appendOnly) implements Serializable {}

    /**
     * One row for each group: its key, then the calls' results. With no calls it is DISTINCT. With no key it has exactly
     * one row, from the first step on.
     */
    record Aggregate(int id, PlanNode input, List<Integer> key, List<AggregateCall> calls, boolean appendOnlyInput)
            implements Stateful {
        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return Stream.concat(
                            key.stream().map(input.types()::get), calls.stream().map(AggregateCall::type))
                    .toList();
        }

        @Override
        public List<Integer> partitionKey(int index) {
            return key;
        }
    }

    /** Passes on a table's changes, and fails, naming the key, if a step leaves two rows with one primary key. */
    record KeyCheck(int id, PlanNode input, List<Integer> key, String tableName) implements Stateful {
        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return input.types();
        }

        @Override
        public List<Integer> partitionKey(int index) {
            return key;
        }
    }

    /** For each key, the live row that arrived last. Retracting it brings back the one before. */
    record LatestByKey(int id, PlanNode input, List<Integer> key, boolean appendOnlyInput) implements Stateful {
        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return input.types();
        }

        @Override
        public List<Integer> partitionKey(int index) {
            return key;
        }
    }

    /**
     * Each step's net changes, as rows that are only ever added.
     *
     * @param key the input's unique key, by which a removal and an addition pair up as an update; absent if it has none
     * @param marked whether every change is a row, followed by its operation (Insert, Delete, UpdateDelete or
     *     UpdateInsert) and its epoch; otherwise only the new versions are, as they stand
     */
    record History(int id, PlanNode input, @Nullable List<Integer> key, boolean marked) implements Stateful {
        @Override
        public List<PlanNode> inputs() {
            return List.of(input);
        }

        @Override
        public List<Type> types() {
            return marked
                    ? Stream.concat(input.types().stream(), Stream.of(Type.VARCHAR, Type.BIGINT))
                            .toList()
                    : input.types();
        }

        @Override
        public List<Integer> partitionKey(int index) {
            return key != null
                    ? key
                    : IntStream.range(0, input.types().size()).boxed().toList();
        }
    }
}
