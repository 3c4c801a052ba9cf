package io.freshet.spark;

import com.google.common.base.Splitter;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** For {@code spark-submit}: runs any SQL files that it is given, and then maintains the views until it is stopped. */
public final class FreshetJob {
    private static final String EXTENSIONS = "spark.sql.extensions";

    private FreshetJob() {}

    public static void main(String[] files) throws IOException {
        SparkConf conf = new SparkConf();
        Set<String> extensions = new LinkedHashSet<>(
                Splitter.on(',').trimResults().omitEmptyStrings().splitToList(conf.get(EXTENSIONS, "")));
        extensions.add(FreshetExtensions.class.getName());
        conf.set(EXTENSIONS, String.join(",", extensions)).setIfMissing("spark.freshet.maintain", "true");
        SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
        try {
            for (String file : files) {
                for (ScriptStatement statement : ScriptSplitter.split(Files.readString(Path.of(file)))) {
                    for (Row row : spark.sql(statement.text()).collectAsList()) {
                        System.out.println(row.mkString("\t"));
                    }
                }
            }
            spark.sql("AWAIT");
        } finally {
            Attachment.closeAll();
            spark.stop();
        }
    }
}
