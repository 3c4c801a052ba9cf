package io.freshet.sql.rewrite;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.History;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.LatestByKey;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Scan;
import io.freshet.engine.plan.PlanNode.Stateful;
import io.freshet.engine.plan.PlanNode.Values;
import io.freshet.engine.plan.Schedule;
import io.freshet.engine.time.PartialAggregate;
import io.freshet.engine.type.Field;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a plan as EXPLAIN shows it: a tree, result first, in which each stateful operator names its stage and its state. */
public final class PlanPrinter {
    private static final int LONGEST_NAME = 80;

    /** A subtree's lines, and the names of its columns. */
    private record Printed(List<String> lines, List<String> columns) {}

    private final Relations relations;
    private final Map<String, Integer> scansByName = new HashMap<>();

    private final Map<Integer, List<String>> columnsByStage = new HashMap<>();
    private final Schedule schedule;

    private PlanPrinter(Relations relations, Schedule schedule) {
        this.schedule = schedule;
        this.relations = relations;
    }

    public static List<String> print(Plan plan, Relations relations) {
        List<String> names = plan.schema().names();
        List<Integer> key = plan.key();
        String keyText =
                key == null ? "no unique key" : key.isEmpty() ? "at most one row" : "unique key " + list(names, key);
        List<String> lines = new ArrayList<>();
        lines.add("Result " + list(names) + ": " + changes(plan.appendOnly()) + ", " + keyText);
        lines.addAll(new PlanPrinter(relations, plan.schedule()).print(plan.root()).lines);
        return List.copyOf(lines);
    }

    private Printed print(PlanNode node) {
        if (node instanceof Scan scan) {
            return scan(scan);
        }
        if (node instanceof Stateful stateful && columnsByStage.containsKey(stateful.id())) {
            return new Printed(List.of("-> The result of stage " + stateful.id()), columnsByStage.get(stateful.id()));
        }
        List<Printed> inputs = node.inputs().stream().map(this::print).toList();
        List<String> below =
                inputs.stream().flatMap(input -> input.columns.stream()).toList();
        List<String> columns = node instanceof Operation operation ? columns(operation, inputs) : columns(node, below);
        List<String> lines = new ArrayList<>();
        lines.add(
                "-> " + (node instanceof Operation operation ? title(operation, inputs) : title(node, below, columns)));
        if (node instanceof Stateful stateful) {
            lines.add("     stage " + stateful.id() + ", " + partitioning(stateful, inputs) + ", "
                    + changes(AppendOnly.holds(node, relations)));
            columnsByStage.put(stateful.id(), columns);
            lines.add("     state: " + StateText.of(stateful, schedule));
        }
        if (node instanceof Join join && join.condition() != null) {
            lines.add("     condition: " + new ExpressionText(below).of(join.condition()));
        }
        inputs.forEach(input -> input.lines.forEach(line -> lines.add("   " + line)));
        return new Printed(lines, columns);
    }

    private Printed scan(Scan scan) {
        RelationInfo relation = relations.byId(scan.relationId());
        int occurrence = scansByName.merge(relation.name(), 1, Integer::sum);
        String name = occurrence == 1 ? relation.name() : relation.name() + "#" + occurrence;
        List<String> columns = relation.columns().select(scan.columns()).names();
        return new Printed(
                List.of("-> Scan " + relation.schema() + "." + name + " " + list(columns) + ", "
                        + changes(relation.appendOnly())),
                columns.stream().map(column -> name + "." + column).toList());
    }

    private static List<String> columns(Operation operation, List<Printed> inputs) {
        if (operation.spec() instanceof PartialAggregate partial) {
            return Lists.transform(
                    partial.names(Lists.transform(operation.operand(0).arguments(), inputs.get(0).columns::get)),
                    Field::name);
        }
        return Stream.concat(
                        IntStream.range(0, inputs.size())
                                .filter(input -> operation.operand(input).passed())
                                .boxed()
                                .flatMap(input -> inputs.get(input).columns.stream()),
                        operation.spec().addedColumns().stream().map(Field::name))
                .toList();
    }

    private static String title(Operation operation, List<Printed> inputs) {
        return operation
                .spec()
                .title(IntStream.range(0, inputs.size())
                        .mapToObj(input -> operation.operand(input).arguments().stream()
                                .map(inputs.get(input).columns::get)
                                .toList())
                        .toList());
    }

    private static List<String> columns(PlanNode node, List<String> below) {
        if (node instanceof Values values) {
            return IntStream.rangeClosed(1, values.types().size())
                    .mapToObj(column -> "column" + column)
                    .toList();
        }
        if (node instanceof Project project) {
            ExpressionText text = new ExpressionText(below);
            return project.expressions().stream()
                    .map(column -> Ascii.truncate(text.operand(column), LONGEST_NAME, "..."))
                    .toList();
        }
        if (node instanceof Join join) {
            return join.outputs().stream().map(below::get).toList();
        }
        if (node instanceof Aggregate aggregate) {
            return Stream.concat(
                            aggregate.key().stream().map(below::get),
                            aggregate.calls().stream().map(call -> call.text(below)))
                    .toList();
        }
        if (node instanceof History history && history.marked()) {
            return Stream.concat(below.stream(), Stream.of("_op", "_epoch")).toList();
        }
        return below.subList(0, node.types().size());
    }

    private static String title(PlanNode node, List<String> below, List<String> columns) {
        ExpressionText text = new ExpressionText(below);
        if (node instanceof Values values) {
            return "Values, " + values.rows().size() + (values.rows().size() == 1 ? " row" : " rows");
        }
        if (node instanceof Filter filter) {
            return "Filter " + text.of(filter.condition());
        }
        if (node instanceof Project project) {
            return "Project "
                    + list(project.expressions().stream().map(text::of).toList());
        }
        if (node instanceof Join join) {
            return joinTitle(join);
        }
        if (node instanceof Aggregate aggregate) {
            String key = list(below, aggregate.key());
            String calls = String.join(", ", columns.subList(aggregate.key().size(), columns.size()));
            return calls.isEmpty()
                    ? "Distinct " + key
                    : "Aggregate " + calls + (aggregate.key().isEmpty() ? "" : " by " + key);
        }
        if (node instanceof KeyCheck check) {
            return "Check the primary key of " + check.tableName();
        }
        if (node instanceof LatestByKey latest) {
            return "Latest row by " + list(below, latest.key());
        }
        if (node instanceof History history) {
            return history.marked() ? "History of all changes" : "History of new versions";
        }
        return "Union all";
    }

    private static String joinTitle(Join join) {
        int size = join.sides().size();
        List<Integer> optional = Nodes.range(0, size).stream()
                .filter(side -> join.sides().get(side).optional())
                .toList();
        String inputs = " join of " + size + " inputs";
        if (optional.isEmpty()) {
            return (join.partitionKey(0).isEmpty() ? "Cross" : "Inner") + inputs;
        }
        if (optional.size() == size) {
            return "Full" + inputs;
        }
        if (optional.equals(Nodes.range(1, size))) {
            return "Left" + inputs;
        }
        if (optional.equals(Nodes.range(0, size - 1))) {
            return "Right" + inputs;
        }
        return "Outer" + inputs
                + optional.stream()
                        .map(side -> String.valueOf(side + 1))
                        .collect(Collectors.joining(", ", ", optional: ", ""));
    }

    private static String partitioning(Stateful node, List<Printed> inputs) {
        if (node instanceof Operation operation && operation.spec().isLocal()) {
            return "no exchange";
        }
        if (node.partitionKey(0).isEmpty()) {
            return "one partition";
        }
        return IntStream.range(0, inputs.size())
                .mapToObj(input -> list(inputs.get(input).columns, node.partitionKey(input)))
                .collect(Collectors.joining(" = ", "partitioned by ", ""));
    }

    private static String changes(boolean appendOnly) {
        return appendOnly ? "append-only" : "updating";
    }

    private static String list(List<String> names, List<Integer> chosen) {
        return list(chosen.stream().map(names::get).toList());
    }

    private static String list(List<String> names) {
        return "(" + String.join(", ", names) + ")";
    }
}
