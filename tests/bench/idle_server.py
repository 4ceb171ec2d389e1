"""A grpcio server that answers every call with an empty message, and never parses one.

It prints its port. On one core, a pool of one thread is faster than asyncio.
"""

from concurrent.futures import ThreadPoolExecutor

import grpc


def answer(request: bytes, context: object) -> bytes:
    return b""


def serve() -> None:
    server = grpc.server(ThreadPoolExecutor(1))
    handlers = dict.fromkeys(["Assign", "ReportJobs"], grpc.unary_unary_rpc_method_handler(answer))
    service = grpc.method_handlers_generic_handler("oppmap.v1.Mapper", handlers)
    server.add_generic_rpc_handlers([service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    serve()
