import grpc
import pytest
from google.rpc import error_details_pb2, status_pb2

from spanloom.errors import Unavailable
from spanloom.otlp.signals import SIGNALS
from tests.receivers.harness import listeners, one_span


@pytest.mark.parametrize("compression", grpc.Compression)
async def test_each_signal_reaches_intake_inflated(compression):
    body = one_span(size=5 * 2**20)  # over gRPC's own default limit
    async with listeners() as server:
        assert await server.call(body, compression=compression) == b""
        for signal in SIGNALS:
            assert await server.call(b"", signal, compression=compression) == b""
        assert server.intake.taken == [
            ("traces", body, "default"),
            *((name, b"", "default") for name in SIGNALS),
        ]


async def test_undecodable_is_invalid_argument():
    async with listeners() as server:
        assert await server.call(b"\xff\xff\xff").code() == grpc.StatusCode.INVALID_ARGUMENT
        assert server.refusals() == {"undecodable": 1}


async def test_an_unknown_method_is_unimplemented():
    async with listeners() as server:
        assert (
            await server.channel.unary_unary("/other.Service/Export")(b"").code()
            == grpc.StatusCode.UNIMPLEMENTED
        )


async def test_unavailable_says_when_to_retry():
    async with listeners() as server:
        server.intake.error = Unavailable("the disk is full", retry_after=7)
        call, retry = server.call(one_span()), error_details_pb2.RetryInfo()
        assert (await call.code(), await call.details()) == (grpc.StatusCode.UNAVAILABLE, "the disk is full")
        status = status_pb2.Status.FromString((await call.trailing_metadata())["grpc-status-details-bin"])
        assert status.details[0].Unpack(retry)
        assert retry.retry_delay.seconds == 7


async def test_a_bug_is_internal_and_quotes_nothing(caplog):
    async with listeners() as server:
        server.intake.error = KeyError("CANARY")
        call = server.call(one_span())
        assert await call.code() == grpc.StatusCode.INTERNAL
        assert "CANARY" not in caplog.text + await call.details()
