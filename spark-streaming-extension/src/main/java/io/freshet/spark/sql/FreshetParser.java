package io.freshet.spark.sql;

import io.freshet.spark.bridge.Scala;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.catalog.FreshetCatalog;
import io.freshet.spark.catalog.ResultTable;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.VariableSubstitution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Takes Freshet's statements, and leaves all else to Spark's parser. A statement becomes a query of its own result, so it
 * runs when Spark analyses that.
 */
public class FreshetParser implements ParserInterface {
    final ParserInterface sparkParser;
    private final SparkSession spark;

    private FreshetParser(SparkSession spark, ParserInterface sparkParser) {
        this.spark = spark;
        this.sparkParser = sparkParser;
    }

    public static ParserInterface around(SparkSession spark, ParserInterface sparkParser) {
        return spark.version().startsWith("3.")
                ? new FreshetParser(spark, sparkParser)
                : new ForSpark4(spark, sparkParser);
    }

    /** Adds the methods that Spark 4 has, one of which takes a type that 3.5 lacks. */
    public static final class ForSpark4 extends FreshetParser {
        private ForSpark4(SparkSession spark, ParserInterface sparkParser) {
            super(spark, sparkParser);
        }

        public LogicalPlan parsePlanWithParameters(String text, ParameterContext parameters) throws ParseException {
            Optional<String> own = queryOfResult(text);
            return own.isPresent()
                    ? sparkParser.parsePlan(own.get())
                    : (LogicalPlan) Scala.call(sparkParser, "parsePlanWithParameters", text, parameters);
        }

        public StructType parseRoutineParam(String text) {
            return (StructType) Scala.call(sparkParser, "parseRoutineParam", text);
        }
    }

    /** A session cannot be changed while it is being built, but no name reaches a catalog except through the parser. */
    final Optional<String> queryOfResult(String written) {
        FreshetCatalog.register(spark);
        String text = new VariableSubstitution().substitute(written);
        return SparkErrors.translating(() -> new Routing(spark, sparkParser, text).isFreshets()
                ? Optional.of("SELECT * FROM " + ResultTable.register(spark, SparkStatements.prepare(spark, text)))
                : Optional.empty());
    }

    @Override
    public LogicalPlan parsePlan(String text) throws ParseException {
        return sparkParser.parsePlan(queryOfResult(text).orElse(text));
    }

    /** The narrower return type is the one that Scala 2.13 calls. */
    @Override
    public Seq<String> parseMultipartIdentifier(String text) {
        FreshetCatalog.register(spark);
        return Scala.seq(Scala.list(Scala.call(sparkParser, "parseMultipartIdentifier", text), String.class));
    }

    @Override
    public LogicalPlan parseQuery(String text) throws ParseException {
        return sparkParser.parseQuery(text);
    }

    @Override
    public Expression parseExpression(String text) throws ParseException {
        return sparkParser.parseExpression(text);
    }

    @Override
    public TableIdentifier parseTableIdentifier(String text) throws ParseException {
        return sparkParser.parseTableIdentifier(text);
    }

    @Override
    public FunctionIdentifier parseFunctionIdentifier(String text) throws ParseException {
        return sparkParser.parseFunctionIdentifier(text);
    }

    @Override
    public StructType parseTableSchema(String text) throws ParseException {
        return sparkParser.parseTableSchema(text);
    }

    @Override
    public DataType parseDataType(String text) throws ParseException {
        return sparkParser.parseDataType(text);
    }
}
