package io.freshet.spark.execute;

import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.spark.function.CallPlans;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that the tasks of one level need.
 *
 * @param stages those that run in this level, each after those that feed it
 * @param channels the inputs of these stages
 * @param ranks by id, the place in the step of every stage that runs in any level
 * @param retained the stages whose state is worth keeping
 * @param owners by partition, the executor that should hold it
 */
record Level(
        Worker.Setup setup,
        StepFacts facts,
        CallPlans calls,
        List<StageWork> stages,
        List<Channel> channels,
        Map<String, Integer> ranks,
        Set<String> retained,
        List<String> owners)
        implements Serializable {}
