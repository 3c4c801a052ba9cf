package io.freshet.spark.function;

import java.util.Iterator;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.EmptyRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.JavaConverters;
import scala.reflect.ClassTag$;

/** An RDD that no job ever runs. Its rows come with the partition that it is asked to compute. */
final class HandedRows extends EmptyRDD<InternalRow> {
    private static final long serialVersionUID = 1L;

    /** Some rows, as the only partition. */
    record Rows(Iterator<InternalRow> rows) implements Partition {
        @Override
        public int index() {
            return 0;
        }
    }

    HandedRows(SparkContext spark) {
        super(spark, ClassTag$.MODULE$.apply(InternalRow.class));
    }

    @Override
    public Partition[] getPartitions() {
        return new Partition[0];
    }

    @Override
    public scala.collection.Iterator<InternalRow> compute(Partition partition, TaskContext context) {
        return JavaConverters.asScalaIterator(((Rows) partition).rows());
    }
}
