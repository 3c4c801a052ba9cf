package io.freshet.spark.sql;

import static java.util.Objects.requireNonNull;

import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.catalog.FreshetCatalog;
import io.freshet.spark.catalog.ResultTable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * Takes Freshet's statements, and leaves all else to Spark's parser. A statement becomes a query of its own result, so it
 * runs when Spark analyses that. This is a proxy, since the interface differs between the versions.
 */
public final class FreshetParser implements InvocationHandler {
    private final SparkSession spark;
    private final ParserInterface sparkParser;

    private FreshetParser(SparkSession spark, ParserInterface sparkParser) {
        this.spark = spark;
        this.sparkParser = sparkParser;
    }

    public static ParserInterface around(SparkSession spark, ParserInterface sparkParser) {
        return (ParserInterface) Proxy.newProxyInstance(
                FreshetParser.class.getClassLoader(),
                new Class<?>[] {ParserInterface.class},
                new FreshetParser(spark, sparkParser));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        // A session cannot be changed while it is being built, and no name reaches a catalog but through the parser.
        FreshetCatalog.register(spark);
        if (method.getName().startsWith("parsePlan") && arguments[0] instanceof String written) {
            String text = new VariableSubstitution().substitute(written);
            Optional<String> result = SparkErrors.translating(() -> new Routing(spark, sparkParser, text).isFreshets()
                    ? Optional.of(ResultTable.register(spark, SparkStatements.prepare(spark, text)))
                    : Optional.empty());
            if (result.isPresent()) {
                return sparkParser.parsePlan("SELECT * FROM " + result.get());
            }
        }
        try {
            return method.invoke(sparkParser, arguments);
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
