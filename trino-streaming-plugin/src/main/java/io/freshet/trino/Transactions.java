package io.freshet.trino;

import com.google.inject.Inject;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The open transactions of this coordinator. */
final class Transactions {
    private final FreshetRuntime runtime;
    private final Map<ConnectorTransactionHandle, FreshetTransaction> open = new ConcurrentHashMap<>();

    @Inject
    Transactions(FreshetRuntime runtime) {
        this.runtime = runtime;
    }

    void begin(ConnectorTransactionHandle handle) {
        open.put(handle, new FreshetTransaction(runtime));
    }

    FreshetTransaction get(ConnectorTransactionHandle handle) {
        FreshetTransaction transaction = open.get(handle);
        if (transaction == null) {
            throw new TrinoException(StandardErrorCode.UNKNOWN_TRANSACTION, "The query's transaction has ended");
        }
        return transaction;
    }

    void end(ConnectorTransactionHandle handle) {
        FreshetTransaction transaction = open.remove(handle);
        if (transaction != null) {
            transaction.end();
        }
    }
}
