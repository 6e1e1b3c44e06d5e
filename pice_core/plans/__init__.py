"""Plans, their contracts and the specs behind them."""
