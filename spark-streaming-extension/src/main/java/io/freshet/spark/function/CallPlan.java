package io.freshet.spark.function;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.spark.bridge.Scala;
import io.freshet.spark.bridge.SparkTypes;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.QueryExecution;

/**
 * A call as Spark has planned it: a serialized RDD that projects the rows of {@link HandedRows}. Being Spark's own physical
 * plan, it serves for built-in functions and for JVM, Hive and Python UDFs alike.
 */
@SuppressWarnings("ArrayRecordComponent")
record CallPlan(Type result, byte[] rdd) implements Serializable {
    /** Plans a call on the driver, with a session's functions and the call's own settings. */
    static CallPlan compile(SparkSession session, String name, CallText text) {
        SparkSession spark = (SparkSession) Scala.call(session, "cloneSession");
        text.settings().forEach(spark.conf()::set);
        Schema columns = new Schema(IntStream.range(0, text.columns().size())
                .mapToObj(index -> new Field("c" + index, text.columns().get(index)))
                .toList());
        try {
            Dataset<?> rows = (Dataset<?>) Scala.call(
                    spark,
                    "internalCreateDataFrame",
                    new HandedRows(spark.sparkContext()),
                    SparkTypes.toSpark(columns),
                    false);
            Dataset<?> call = rows.selectExpr(text.sql());
            QueryExecution execution = call.queryExecution();
            check(name, execution.analyzed());
            Type result = SparkTypes.fromSpark(call.schema().fields()[0].dataType(), "the result of " + name);
            RDD<InternalRow> rdd = execution.toRdd();
            // An RDD is serialized with its parents only once they have been asked for.
            rdd.partitions();
            return new CallPlan(result, SerializationUtil.serializeToBytes(rdd));

        } catch (FreshetException e) {
            throw e;
        } catch (Exception e) {
            String reason =
                    e instanceof AnalysisException invalid ? invalid.getSimpleMessage() : FreshetException.describe(e);
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "Spark cannot evaluate " + name + ": " + reason.replaceFirst(";? line \\d+ pos \\d+$", ""),
                    e);
        }
    }

    private static void check(String name, LogicalPlan plan) {
        if (!plan.deterministic() || plan.containsPattern(TreePattern.CURRENT_LIKE())) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    name + " cannot be maintained, because it may give another value each time");
        }
        if (Stream.of(Aggregate.class, Generate.class, Window.class, SubqueryExpression.class)
                .anyMatch(kind -> !Scala.findAll(plan, kind).isEmpty())) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    name
                            + " is not supported in a view: Spark evaluates for Freshet only what gives one value for each row");
        }
    }

    /** The RDD, with the user's classes as this thread sees them. */
    RDD<InternalRow> open() {
        return SparkEnv.get()
                .closureSerializer()
                .newInstance()
                .deserialize(
                        ByteBuffer.wrap(rdd),
                        org.apache.spark.util.Utils.getContextOrSparkClassLoader(),
                        scala.reflect.ClassTag$.MODULE$.apply(RDD.class));
    }
}
