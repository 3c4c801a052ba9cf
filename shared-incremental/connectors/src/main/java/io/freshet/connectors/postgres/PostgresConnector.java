package io.freshet.connectors.postgres;

import io.freshet.connectors.cdc.CdcSource;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;

/** {@code connector = 'postgres-cdc'}. */
public final class PostgresConnector implements SourceConnector {
    @Override
    public String name() {
        return "postgres-cdc";
    }

    @Override
    public SourceSpec complete(SourceSpec spec, boolean infer) {
        return CdcSource.complete(spec);
    }

    @Override
    public Source open(SourceSpec spec) {
        return new CdcSource(spec, new PostgresDatabase(new PostgresSettings(spec)));
    }
}
