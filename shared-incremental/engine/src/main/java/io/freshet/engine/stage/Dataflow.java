package io.freshet.engine.stage;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.Schedule;
import io.freshet.engine.source.SplitReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cuts plans into stages. A stage is added after all that feed it, so the stages come in an order in which they can run. */
public final class Dataflow {
    private final Map<String, Stage> heads = new LinkedHashMap<>();
    private final Map<String, List<Route>> routes = new HashMap<>();

    /** Where a relation's changes come from: a stage whose rows are these columns of the relation. */
    public record Feed(String stageId, List<Integer> columns) {}

    /** The columns that these plans read of each relation, in order. */
    public static Map<String, List<Integer>> columnsRead(List<Plan> plans) {
        Map<String, Set<Integer>> columns = new LinkedHashMap<>();
        for (Plan plan : plans) {
            for (PlanNode.Scan scan : plan.scans()) {
                columns.computeIfAbsent(scan.relationId(), unused -> new TreeSet<>())
                        .addAll(scan.columns());
            }
        }
        return new LinkedHashMap<>(Maps.transformValues(columns, List::copyOf));
    }

    public void addSource(String id, String owner, SplitReader.Factory readers) {
        addSourceStage(id, owner, context -> new SourceOperator(readers.create()));
    }

    /** Adds a stage whose head only reads splits. */
    public void addSourceStage(String id, String owner, OperatorFactory head) {
        heads.put(id, new Stage(id, owner, true, head, 0, List.of()));
    }

    /** The id of the stage that an operator of a plan heads. */
    public static String stageOf(String owner, int operator) {
        return owner + "/" + operator;
    }

    public void addStage(String id, String owner, OperatorFactory head, int inputs) {
        checkArgument(!heads.containsKey(id), "Two stages are named %s", id);
        heads.put(id, new Stage(id, owner, false, head, inputs, List.of()));
    }

    /** Sends a stage's output, as it is, to a channel. */
    public void connect(String stageId, String owner, Channel channel) {
        addRoute(stageId, new Route(owner, "UTC", List.of(), channel));
    }

    /** Adds the stages of a plan, whose result goes to a channel. Their ids are the same for the same owner and plan. */
    public void addPlan(String owner, Plan plan, Map<String, Feed> feeds, Channel result) {
        addPlan(owner, plan, feeds, Map.of(), result);
    }

    /**
     * The same, for a plan that has operators in common with others.
     *
     * @param shared by operator id, the stage that runs it for all. Such a stage is its own owner
     */
    public void addPlan(String owner, Plan plan, Map<String, Feed> feeds, Map<Integer, String> shared, Channel result) {
        new Cutter(owner, plan, feeds, shared).cut(plan.root(), List.of(), result);
    }

    public List<Stage> stages() {
        return heads.values().stream()
                .map(stage -> new Stage(
                        stage.id(),
                        stage.owner(),
                        stage.source(),
                        stage.head(),
                        stage.inputs(),
                        List.copyOf(routes.getOrDefault(stage.id(), List.of()))))
                .toList();
    }

    private void addRoute(String stageId, Route route) {
        routes.computeIfAbsent(stageId, unused -> new ArrayList<>()).add(route);
    }

    private final class Cutter {
        private final String owner;
        private final String timeZone;
        private final Schedule schedule;
        private final Map<String, Feed> feeds;
        private final Map<Integer, String> shared;
        private int constants;

        Cutter(String owner, Plan plan, Map<String, Feed> feeds, Map<Integer, String> shared) {
            this.shared = shared;
            this.owner = owner;
            timeZone = plan.timeZone();
            schedule = plan.schedule();
            this.feeds = feeds;
        }

        /** Makes the node's changes reach the channel, through the transforms that follow it. */
        void cut(PlanNode node, List<Route.Transform> following, Channel channel) {
            if (node instanceof PlanNode.Filter filter) {
                cut(filter.input(), prepend(new Route.Keep(filter.condition()), following), channel);
            } else if (node instanceof PlanNode.Project project) {
                cut(project.input(), prepend(new Route.Compute(project.expressions()), following), channel);
            } else if (node instanceof PlanNode.Union union) {
                union.inputs().forEach(input -> cut(input, following, channel));
            } else if (node instanceof PlanNode.Scan scan) {
                Feed feed = requireNonNull(feeds.get(scan.relationId()), scan.relationId());
                List<Route.Transform> transforms =
                        feed.columns().equals(scan.columns()) ? following : prepend(select(scan, feed), following);
                addRoute(feed.stageId(), new Route(ownerOf(channel.stageId()), timeZone, transforms, channel));
            } else {
                addRoute(addHead(node), new Route(ownerOf(channel.stageId()), timeZone, following, channel));
            }
        }

        private String ownerOf(String stageId) {
            return shared.containsValue(stageId) ? stageId : owner;
        }

        private String addHead(PlanNode node) {
            List<PlanNode> inputs = node.inputs();
            Integer expiringKey = null;
            String id;
            if (node instanceof PlanNode.Stateful stateful) {
                id = shared.getOrDefault(stateful.id(), stageOf(owner, stateful.id()));
                if (heads.containsKey(id)) {
                    // Another reader has added it.
                    return id;
                }
                Schedule.Timing timing = schedule.operators().get(stateful.id());
                expiringKey = timing == null ? null : timing.expiringKey();
                for (int input = 0; input < inputs.size(); input++) {
                    boolean local = node instanceof PlanNode.Operation operation
                            && operation.spec().isLocal();
                    Channel channel = new Channel(
                            id, input, inputs.get(input).types(), local ? null : stateful.partitionKey(input));
                    cut(inputs.get(input), List.of(), channel);
                }
            } else {
                id = owner + "/values" + constants++;
            }
            addStage(id, ownerOf(id), new PlanOperators(node, timeZone, expiringKey), inputs.size());
            return id;
        }
    }

    private static Route.Transform select(PlanNode.Scan scan, Feed feed) {
        return new Route.Compute(IntStream.range(0, scan.columns().size())
                .<Expression>mapToObj(index -> new Expression.ColumnRef(
                        feed.columns().indexOf(scan.columns().get(index)),
                        scan.types().get(index)))
                .toList());
    }

    private static List<Route.Transform> prepend(Route.Transform first, List<Route.Transform> rest) {
        return Stream.concat(Stream.of(first), rest.stream()).toList();
    }
}
