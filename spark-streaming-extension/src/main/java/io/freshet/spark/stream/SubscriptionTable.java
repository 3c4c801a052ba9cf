package io.freshet.spark.stream;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.definition.Subscription;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.sql.statement.Name;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The changes that a subscription has kept, for a query or a stream. */
@SuppressWarnings("deprecation")
public record SubscriptionTable(SparkSession spark, Name subscription, StructType schema) implements SupportsRead {
    private static final String AFTER_EPOCH = "afterEpoch";

    public static SubscriptionTable of(SparkSession spark, Subscription subscription) {
        Name name =
                new Name(subscription.header().schema(), subscription.header().name());
        return new SubscriptionTable(spark, name, SparkTypes.toSpark(ChangeFeed.columnsOf(subscription)));
    }

    @Override
    public String name() {
        return SparkNames.CATALOG + "." + subscription;
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return () -> SparkErrors.translating(() -> {
            ChangeFeed feed = Attachment.of(spark)
                    .waitingFor(freshet -> freshet.newSession().changes(subscription));
            if (!SparkTypes.toSpark(feed.columns()).equals(schema)) {
                throw new FreshetException(
                        ErrorCode.NOT_FOUND,
                        feed.subscription().title() + " has other columns since this DataFrame was made");
            }
            return new SubscriptionScan(feed, options.getLong(AFTER_EPOCH, feed.oldestEpoch()));
        });
    }

    @Override
    public String toString() {
        return name();
    }
}
