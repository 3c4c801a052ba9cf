package io.freshet.spark.stream;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.spark.bridge.TextOffset;
import org.apache.spark.sql.connector.read.streaming.Offset;

/** A stream's place in a subscription. Spark's checkpoint outlives a subscription, so the place says whose it is. */
record SubscriptionOffset(String subscription, long epoch) {
    Offset toSpark() {
        return new TextOffset(Json.write(this));
    }

    /** The epoch of an offset, which must be one of this subscription, as another's changes need not follow on. */
    static long epochOf(Offset offset, String id, String title) {
        SubscriptionOffset place = Json.read(offset.json(), SubscriptionOffset.class);
        if (!place.subscription.equals(id)) {
            throw new FreshetException(
                    ErrorCode.HISTORY_LOST,
                    "%s is not the one that this stream's checkpoint has read up to epoch %d, so changes may be missing; start with a new checkpoint location"
                            .formatted(title, place.epoch));
        }
        return place.epoch;
    }
}
