package io.freshet.engine.plan;

import io.freshet.engine.expression.HostCalls;
import io.freshet.engine.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole query, ready to run.
 *
 * @param schema the names and types of the root's columns
 * @param appendOnly whether the result never loses a row
 * @param key columns on which no two result rows agree, taking NULLs as equal; absent if none are known
 * @param timeZone the zone that the query was defined in
 */
public record Plan(
        PlanNode root,
        Schema schema,
        boolean appendOnly,
        @Nullable List<Integer> key,
        String timeZone,
        Schedule schedule)
        implements Serializable {
    public Plan(PlanNode root, Schema schema, boolean appendOnly, @Nullable List<Integer> key, String timeZone) {
        this(root, schema, appendOnly, key, timeZone, Schedule.NONE);
    }

    public Plan withKey(@Nullable List<Integer> newKey) {
        return new Plan(root, schema, appendOnly, newKey, timeZone, schedule);
    }

    /** Whether the result depends on the order in which an input's rows arrive. */
    public boolean dependsOnOrder() {
        return nodes(root)
                .anyMatch(node -> node instanceof PlanNode.LatestByKey
                        || (node instanceof PlanNode.Operation operation
                                && operation.spec().dependsOnOrder()));
    }

    /** The leaves that read a relation, from left to right. */
    public List<PlanNode.Scan> scans() {
        return nodes(root)
                .filter(PlanNode.Scan.class::isInstance)
                .map(PlanNode.Scan.class::cast)
                .toList();
    }

    /** The host that must run this plan, because it evaluates one of its functions. */
    public Optional<String> requiredHost() {
        return nodes(root)
                .flatMap(node -> node.expressions().stream())
                .flatMap(expression -> HostCalls.requiredHost(expression).stream())
                .findFirst();
    }

    /** A node and all below it. */
    public static Stream<PlanNode> nodes(PlanNode node) {
        return Stream.concat(Stream.of(node), node.inputs().stream().flatMap(Plan::nodes));
    }
}
