import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructField;

/**
 * Runs on Spark's own class path, and answers the request in its first argument's file into its second's. Spark analyses
 * and optimises each expression, and then computes it a row at a time, so that one row's failure does not hide the rest.
 */
public class SparkAnswers {
    private static final int BATCH = 50;

    private final SparkSession spark;
    private final List<InternalRow> rows = new ArrayList<>();

    SparkAnswers(SparkSession spark, String sampleQuery) {
        this.spark = spark;
        Dataset<Row> sample = spark.sql(sampleQuery);
        List<Row> collected = sample.collectAsList();
        var toInternal = CatalystTypeConverters.createToCatalystConverter(sample.schema());
        collected.forEach(row -> rows.add((InternalRow) toInternal.apply(row)));
        spark.createDataFrame(new JavaSparkContext(spark.sparkContext()).parallelize(collected, 1), sample.schema())
                .createOrReplaceTempView("sample");
    }

    public static void main(String[] arguments) throws Exception {
        JsonNode request = new ObjectMapper().readTree(new File(arguments[0]));
        SparkSession spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", 1)
                .config("spark.sql.codegen.wholeStage", false)
                .config("spark.sql.alwaysInlineCommonExpr", true)
                .config("spark.sql.datetime.java8API.enabled", true)
                .config("spark.sql.session.timeZone", request.get("zone").asText())
                .getOrCreate();
        SparkAnswers answers = new SparkAnswers(spark, request.get("sample").asText());
        List<List<Object>> modes = new ArrayList<>();
        for (boolean ansi : List.of(false, true)) {
            spark.conf().set("spark.sql.ansi.enabled", ansi);
            List<Object> results = new ArrayList<>();
            results.addAll(answers.inBatches(request.get("scalars"), ""));
            request.get("queries")
                    .properties()
                    .forEach(query -> results.addAll(answers.inBatches(query.getValue(), query.getKey())));
            modes.add(results);
        }
        new ObjectMapper().writeValue(new File(arguments[1]), modes);
        spark.stop();
    }

    private List<Object> inBatches(JsonNode expressions, String from) {
        List<String> all = new ArrayList<>();
        expressions.forEach(expression -> all.add(expression.asText()));
        List<Object> answers = new ArrayList<>();
        for (int start = 0; start < all.size(); start += BATCH) {
            answers.addAll(of(all.subList(start, Math.min(all.size(), start + BATCH)), from));
        }
        return answers;
    }

    private List<Object> of(List<String> expressions, String from) {
        try {
            String select = "SELECT " + String.join(", ", expressions) + " ";
            return from.isEmpty() ? scalars(spark.sql(select + "FROM sample")) : collected(spark.sql(select + from));
        } catch (Exception e) {
            if (expressions.size() == 1) {
                return List.of(Map.of("type", "refused: " + e.getMessage(), "values", List.of()));
            }
            List<Object> halves = new ArrayList<>(of(expressions.subList(0, expressions.size() / 2), from));
            halves.addAll(of(expressions.subList(expressions.size() / 2, expressions.size()), from));
            return halves;
        }
    }

    private List<Object> scalars(Dataset<Row> query) {
        LogicalPlan project = query.queryExecution().optimizedPlan();
        List<Object> answers = new ArrayList<>();
        for (StructField field : query.schema().fields()) {
            var input = project.allAttributes();
            Expression expression =
                    BindReferences.bindReference(project.expressions().apply(answers.size()), input, false);
            List<Object> values = new ArrayList<>();
            for (InternalRow row : rows) {
                try {
                    values.add(text(CatalystTypeConverters.convertToScala(expression.eval(row), field.dataType())));
                } catch (Exception e) {
                    values.add("<failure>");
                }
            }
            answers.add(Map.of("type", field.dataType().catalogString(), "values", values));
        }
        return answers;
    }

    private static List<Object> collected(Dataset<Row> query) {
        List<Row> rows = query.collectAsList();
        List<Object> answers = new ArrayList<>();
        for (StructField field : query.schema().fields()) {
            List<String> values =
                    rows.stream().map(row -> text(row.get(answers.size()))).toList();
            answers.add(Map.of("type", field.dataType().catalogString(), "values", values));
        }
        return answers;
    }

    private static String text(Object value) {
        if (value instanceof scala.collection.Seq<?> elements) {
            List<String> texts = new ArrayList<>();
            elements.foreach(element -> texts.add(text(element)));
            return texts.toString();
        }
        if (value instanceof Float real) {
            return Double.toString(real);
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value == null
                ? "<null>"
                : value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    }
}
