package io.freshet.runtime.maintain;

import io.freshet.runtime.definition.ConnectorSink;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.Subscription;
import io.freshet.runtime.definition.TableSink;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.outbox.Blackhole;

/** What the jobs of one term share. */
record Workshop(
        Deployment deployment,
        Tickets tickets,
        Mailbox mailbox,
        EpochFiles files,
        Lanes lanes,
        Tally tally,
        int partitions) {
    Trouble trouble(Definition definition) {
        return new Trouble(definition.title(), tickets, deployment::nowMillis);
    }

    long nowMillis() {
        return deployment.nowMillis();
    }

    Output outputOf(Definition.Computed definition) {
        if (definition instanceof ConnectorSink sink) {
            return Blackhole.isNamedBy(sink.spec()) ? new Discard(sink, this) : new Delivery(sink, this);
        }
        if (definition instanceof TableSink) {
            return new Delivery(definition, this);
        }
        if (definition instanceof Subscription subscription) {
            return new Retention(subscription, this);
        }
        return definition instanceof SinkDefinition sink
                ? new Relay(sink, this)
                : new TableOutput((Definition.Maintained) definition, this);
    }
}
