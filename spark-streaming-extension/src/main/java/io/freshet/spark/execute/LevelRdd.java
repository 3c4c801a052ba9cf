package io.freshet.spark.execute;

import io.freshet.spark.bridge.Scala;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag$;

/** A level as an RDD, whose partitions ask for the executors that hold their state. */
final class LevelRdd extends RDD<Tuple2<Integer, Packet>> {
    private static final long serialVersionUID = 1L;

    private final RDD<Tuple2<Integer, Packet>> input;
    private final Level level;
    private final transient Placement placement;

    LevelRdd(RDD<Tuple2<Integer, Packet>> input, Level level, Placement placement) {
        super(input, ClassTag$.MODULE$.apply(Tuple2.class));
        this.input = input;
        this.level = level;
        this.placement = placement;
    }

    @Override
    public scala.collection.Iterator<Tuple2<Integer, Packet>> compute(Partition partition, TaskContext context) {
        return JavaConverters.asScalaIterator(new LevelTask(
                level, partition.index(), JavaConverters.asJavaIterator(input.iterator(partition, context)), context));
    }

    @Override
    public Partition[] getPartitions() {
        return input.partitions();
    }

    /** The narrower return type is the one that Scala 2.13 calls. */
    @Override
    public Seq<String> getPreferredLocations(Partition partition) {
        return Scala.seq(placement.locationOf(partition.index()).stream().toList());
    }
}
