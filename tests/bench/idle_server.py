"""A grpcio server that answers every call with an empty message, and never parses one.

It prints its port.
"""

import asyncio

import grpc


async def answer(request: bytes, context: object) -> bytes:
    return b""


async def serve() -> None:
    server = grpc.aio.server()
    handlers = dict.fromkeys(["Assign", "ReportJobs"], grpc.unary_unary_rpc_method_handler(answer))
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("oppmap.v1.Mapper", handlers)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(port, flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    asyncio.run(serve())
